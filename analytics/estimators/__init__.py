"""The project's models, as scikit-learn estimators. Each loads on first use, as one of them needs Numba."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analytics.estimators.channel_knn import ChannelSearchKNN
    from analytics.estimators.mtjl import MTJLRegressor, ReadingAbilityRegressor
    from analytics.estimators.path_features import PathFeatureClassifier
    from analytics.estimators.trajectory_knn import TrajectoryKNN
    from analytics.estimators.understanding_svr import UnderstandingSVR

__all__ = [
    "ChannelSearchKNN",
    "MTJLRegressor",
    "PathFeatureClassifier",
    "ReadingAbilityRegressor",
    "TrajectoryKNN",
    "UnderstandingSVR",
]

_MODULES = {
    "ChannelSearchKNN": "channel_knn",
    "MTJLRegressor": "mtjl",
    "PathFeatureClassifier": "path_features",
    "ReadingAbilityRegressor": "mtjl",
    "TrajectoryKNN": "trajectory_knn",
    "UnderstandingSVR": "understanding_svr",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
