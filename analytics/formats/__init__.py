"""Readers for the files that users upload. Each is imported on first use, since some load slowly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analytics.formats.description import describe
    from analytics.formats.gaze.mapping import ColumnMapping, MappingNeededError
    from analytics.formats.gaze.reading import read_all_gaze, read_gaze
    from analytics.formats.lms.reading import read_gradebook
    from analytics.formats.nirs import read_nirs
    from analytics.formats.word_boxes import read_word_boxes

__all__ = [
    "ColumnMapping",
    "MappingNeededError",
    "describe",
    "read_all_gaze",
    "read_gaze",
    "read_gradebook",
    "read_nirs",
    "read_word_boxes",
]

_MODULES = {
    "ColumnMapping": "gaze.mapping",
    "MappingNeededError": "gaze.mapping",
    "describe": "description",
    "read_all_gaze": "gaze.reading",
    "read_gaze": "gaze.reading",
    "read_gradebook": "lms.reading",
    "read_nirs": "nirs",
    "read_word_boxes": "word_boxes",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
