"""Where each word was on the screen, from a Data Viewer .ias file or a table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.formats.content import as_ascii, decode, read_bytes, read_start
from analytics.formats.gaze.mapping import propose_mapping
from analytics.formats.table import Table, column_key, read_table

MAX_WORDS = 200_000
WORD = ("word", "text", "label", "IA_LABEL", "token", "content", "aoi", "char")
STIMULUS = ("stimulus", "stimulus_name", "image", "passage", "passage_id", "text_id", "item", "page")
TRIAL = ("trial", "TRIAL_INDEX")
LEFT = ("left", "IA_LEFT", "x1", "x0", "x_min", "x_left", "start_x", "top_left_x", "x")
TOP = ("top", "IA_TOP", "y1", "y0", "y_min", "y_top", "start_y", "top_left_y", "y")
RIGHT = ("right", "IA_RIGHT", "x2", "x_max", "x_right", "end_x", "bottom_right_x")
BOTTOM = ("bottom", "IA_BOTTOM", "y2", "y_max", "y_bottom", "end_y", "bottom_right_y")

# Up to two numbers may come first: when the area appears and disappears.
_SHAPE = r"(?im)^[ \t]*(?:-?\d+[ \t]+){0,2}(RECTANGLE|ELLIPSE|FREEHAND)[ \t]+\d+[ \t]+(.*)"
_NUMBER = r"-?\d{1,9}(?:\.\d+)?"


@dataclass(frozen=True, eq=False)
class WordBoxes:
    """In the file's order, which is taken as the reading order."""

    boxes: Floats  # (words, 4): left, top, right, bottom in screen pixels
    words: tuple[str, ...]


def is_ias(path: Path) -> bool:
    return re.search(_SHAPE.encode(), as_ascii(read_start(path))) is not None


def are_box_columns(columns: Collection[str]) -> bool:
    """Whether a table with these columns holds the edges of words, and no gaze but word measures."""
    keys = {column_key(name).removesuffix("px") for name in columns}
    edges = (LEFT, TOP, (*RIGHT, "x0", "width", "w"), (*BOTTOM, "y0", "height", "h"))
    if any(keys.isdisjoint(map(column_key, names)) for names in edges):
        return False
    if not any(re.search("^t$|time|onset|dur", key) for key in keys):
        return True
    gaze = propose_mapping(columns)
    return not (gaze.x or gaze.time or gaze.duration or keys.isdisjoint(map(column_key, WORD)))


def read_word_boxes(path: Path | str) -> dict[str, WordBoxes]:
    """Boxes by stimulus. A file that names no stimulus gives one entry, under "".

    A text that is listed again counts once. Listings that differ become "name (layout 1)" and so on.
    """
    path = Path(path)
    if is_ias(path):
        return {"": _from_ias(decode(read_bytes(path)))}
    table = read_table(path)
    if not len(table):
        raise InputError("The table of word boxes has no rows.")
    layouts: dict[str, dict[object, WordBoxes]] = defaultdict(dict)
    for name, listed in _listings(table):
        layouts[name].setdefault((listed.boxes.tobytes(), listed.words), listed)
    return {
        name if len(distinct) == 1 else f"{name} (layout {number})".strip(): layout
        for name, distinct in layouts.items()
        for number, layout in enumerate(distinct.values(), 1)
    }


def _listings(table: Table) -> Iterator[tuple[str, WordBoxes]]:
    """Reports list a text once for each reader. Without a column for those, its first box comes again."""
    boxes, words = _edges(table), np.array(table.optional_text(*WORD).to_list(), object)
    stimulus = table.find(*STIMULUS, *TRIAL) or (table.find("word") and table.find("text"))
    reader = propose_mapping(table.columns).participant
    names, readers = (table.codes(column) if column else [""] * len(table) for column in (stimulus, reader))
    grouped = defaultdict(list)
    for row, key in enumerate(zip(names, readers, strict=True)):
        grouped[key].append(row)
    for (name, _), rows in grouped.items():
        is_first = (boxes[rows] == boxes[rows[0]]).all(axis=1)
        for listed in np.split(np.array(rows), np.flatnonzero(is_first)[1:]):
            yield name, _checked(boxes[listed], list(words[listed]))


def _from_ias(text: str) -> WordBoxes:
    boxes, words = [], []
    for shape, rest in re.findall(_SHAPE, text.replace("\r", "\n")):
        freehand = shape.upper() == "FREEHAND"
        corners = rf"(?:{_NUMBER},\s*{_NUMBER}\s+)+" if freehand else rf"(?:{_NUMBER}\s+){{4}}"
        if not (found := re.match(corners, rest + " ")):
            raise InputError(f"An interest area has no coordinates: “{' '.join(rest.split())[:40]}”.")
        points = np.array(re.findall(_NUMBER, found[0]), dtype=float).reshape(-1, 2)
        boxes.append([*points.min(axis=0), *points.max(axis=0)])
        words.append(rest[found.end() :].strip())
    return _checked(np.array(boxes).reshape(-1, 4), words)


def _edges(table: Table) -> Floats:
    def column(*names: str) -> Floats:
        return table.complete_numbers(*names, *(f"{name} px" for name in names))

    def has(*names: str) -> bool:
        return bool(table.find(*names, *(f"{name} px" for name in names)))

    if all(map(has, ("x0", "y0", "x1", "y1"))):
        left, top, right, bottom = map(column, ("x0", "y0", "x1", "y1"))
    elif has(*LEFT) and has(*TOP) and has(*RIGHT) and has(*BOTTOM):
        left, top, right, bottom = (column(*names) for names in (LEFT, TOP, RIGHT, BOTTOM))
    elif has(*LEFT) and has(*TOP) and has("width", "w") and has("height", "h"):
        left, top = column(*LEFT), column(*TOP)
        right, bottom = left + column("width", "w"), top + column("height", "h")
    else:
        raise InputError(
            "Word boxes need the columns left, top, right and bottom, or x, y, width and height."
        )
    return np.column_stack([left, top, right, bottom])


def _checked(boxes: Floats, words: list[str]) -> WordBoxes:
    if not 0 < len(boxes) <= MAX_WORDS:
        raise InputError(f"A stimulus needs from 1 to {MAX_WORDS:,} word boxes.")
    proper = (boxes[:, 2:] >= boxes[:, :2]).all(axis=1)
    if not proper.all():
        raise InputError(f"Word box {np.argmin(proper) + 1} ends before it starts.")
    return WordBoxes(boxes, tuple(words))
