"""The project's models, as scikit-learn estimators. Each loads on first use, as one of them needs Numba."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
