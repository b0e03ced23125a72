"""Readers for the files that users upload. Each is imported on first use, since some load slowly."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
