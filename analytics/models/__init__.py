"""One way to train, report on and apply every model; docs/notebook.md walks through it.

Names load on first use, so that listing the kinds does not wait for scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
