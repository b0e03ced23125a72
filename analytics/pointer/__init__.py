"""Reading behaviour and interests from pointer and scrolling; docs/methods/pointer.md has the method."""

from analytics.heatmap import HEAT_LAYERS, attention_centre
from analytics.pointer.analysis import METHOD_VERSION, VisitAnalysis, analyse_visit, block_dwell
from analytics.pointer.patterns import Pattern, Thresholds

__all__ = [
    "HEAT_LAYERS",
    "METHOD_VERSION",
    "Pattern",
    "Thresholds",
    "VisitAnalysis",
    "analyse_visit",
    "attention_centre",
    "block_dwell",
]
