"""Gaze: recordings, events, lines, word measures and reading indicators.

Names load on first use, so that opening a recording does not wait for Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
