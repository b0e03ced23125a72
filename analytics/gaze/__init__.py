"""Gaze: recordings, events, lines, word measures and reading indicators.

Names load on first use, so that opening a recording does not wait for Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analytics.gaze.analysis import Analysis, analyse
    from analytics.gaze.detection import label_samples
    from analytics.gaze.lines import assign_lines
    from analytics.gaze.parameters import Parameters, Stimulus, Thresholds

__all__ = ["Analysis", "Parameters", "Stimulus", "Thresholds", "analyse", "assign_lines", "label_samples"]

_MODULES = {
    "Analysis": "analysis",
    "analyse": "analysis",
    "label_samples": "detection",
    "assign_lines": "lines",
    "Parameters": "parameters",
    "Stimulus": "parameters",
    "Thresholds": "parameters",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
