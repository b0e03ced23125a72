"""One way to train, report on and apply every model; docs/notebook.md walks through it.

Names load on first use, so that listing the kinds does not wait for scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analytics.models.applying import Applied, apply
    from analytics.models.dataset import Dataset
    from analytics.models.estimates import Estimate, Neighbour
    from analytics.models.kinds import KINDS, Kind
    from analytics.models.model import Model
    from analytics.models.settings import Settings
    from analytics.models.tables import (
        Columns,
        feature_dataset,
        propose_columns,
        read_labels,
        trajectory_dataset,
    )
    from analytics.models.training import Trained, train

__all__ = [
    "KINDS",
    "Applied",
    "Columns",
    "Dataset",
    "Estimate",
    "Kind",
    "Model",
    "Neighbour",
    "Settings",
    "Trained",
    "apply",
    "feature_dataset",
    "propose_columns",
    "read_labels",
    "train",
    "trajectory_dataset",
]

_NAMES = {
    "applying": ("Applied", "apply"),
    "dataset": ("Dataset",),
    "estimates": ("Estimate", "Neighbour"),
    "kinds": ("KINDS", "Kind"),
    "model": ("Model",),
    "settings": ("Settings",),
    "tables": ("Columns", "feature_dataset", "propose_columns", "read_labels", "trajectory_dataset"),
    "training": ("Trained", "train"),
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
