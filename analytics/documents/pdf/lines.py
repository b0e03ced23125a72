"""Characters become lines of text, in reading order."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from analytics.documents.document import RIGHT_TO_LEFT, is_right_to_left
from analytics.documents.pdf.characters import Characters
from analytics.documents.pdf.geometry import Box
from analytics.documents.pdf.right_to_left import logical_order

# Fonts name ligatures, joined Arabic letters and some Chinese characters by their shapes.
SHAPES = re.compile(r"[\u2e80-\u2fdf\uf900-\ufdff\ufe70-\ufefc]+")
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
# In heights of a character:
GUTTER = 0.9
COLUMN_WIDTH = 9


@dataclass(frozen=True)
class Line:
    text: str
    box: Box
    size_pt: float
    is_bold: bool
    first_word_pt: float


def read_lines(characters: Characters) -> list[Line]:
    if not characters.text:
        return []
    page = characters.page_box
    is_rtl = is_right_to_left("".join(characters.text))
    level = [row for row in rows(characters) if not characters.is_askew(row[len(row) // 2])]
    lines = (make_line(characters, row, is_rtl) for row in by_column(characters, level, is_rtl))
    return [line for line in lines if line.text and line.box.area > 0 and page.holds_centre_of(line.box)]


def rows(characters: Characters) -> list[range]:
    """Runs of characters on one level, in the order in which the file draws them."""
    heights = characters.boxes[:, 3] - characters.boxes[:, 1]
    heights = heights.clip(max(np.percentile(heights, 80), 1))  # Some fonts give each glyph a tight box
    heights = np.minimum(heights[1:], heights[:-1])
    rise = abs(np.diff(characters.baselines)) / heights
    gap = (characters.boxes[1:, 0] - characters.boxes[:-1, 2]) / heights
    # A formula's brackets and indices stand further off their line, but follow on closely.
    starts = np.flatnonzero(rise > np.where(abs(gap) < 0.5, 1, 0.65))
    return [range(*ends) for ends in pairwise([0, *(starts + 1).tolist(), len(characters.text)])]


def by_column(characters: Characters, levels: list[range], is_rtl: bool) -> list[list[int]]:
    """Most files draw one column after another. Where rows run across a gutter, this parts them."""
    boxes = characters.boxes
    gaps = [wide_gaps(characters, row) for row in levels]
    between_columns = [(start, end) for row in gaps for start, end, parts_columns in row if parts_columns]
    if len(between_columns) < 3:
        return [list(row) for row in levels]
    starts, ends = np.array(between_columns).T
    gutter = (np.median(starts) + np.median(ends)) / 2
    pieces: list[tuple[int, list[int]]] = []  # -1 left of the gutter, 1 right of it, 0 across it
    for row, row_gaps in zip(levels, gaps, strict=True):
        left = [index for index in row if boxes[index, 0] < gutter]
        right = [index for index in row if boxes[index, 0] >= gutter]
        if left and right and not any(start <= gutter <= end for start, end, _ in row_gaps):
            pieces.append((0, list(row)))
        else:
            pieces += [(side, piece) for side, piece in ((-1, left), (1, right)) if piece]
    bands = (list(band) for _, band in groupby(pieces, key=lambda piece: piece[0] == 0))
    return [piece for band in bands for _, piece in sorted(band, key=lambda piece: piece[0], reverse=is_rtl)]


def wide_gaps(characters: Characters, row: range) -> list[tuple[float, float, bool]]:
    """Each gap's ends, and whether it is the only one and has a column's width of text on both sides."""
    boxes = characters.boxes[row.start : row.stop]
    left, top, right, bottom = boxes[boxes[:, 0].argsort()].T
    height = (bottom - top).max()
    found = np.flatnonzero(left[1:] - right[:-1] > GUTTER * height)
    return [
        (
            right[at],
            left[at + 1],
            len(found) == 1 and min(right[at] - left[0], right[-1] - left[at + 1]) > COLUMN_WIDTH * height,
        )
        for at in found
    ]


def make_line(characters: Characters, row: list[int], page_is_rtl: bool) -> Line:
    left, top, right, bottom = characters.boxes[row].T
    middle = int((bottom - top).argsort()[len(row) * 2 // 3])
    height = float(bottom[middle] - top[middle])
    size_pt, is_bold = characters.font(row[middle])
    if not 0.4 * height < size_pt < 3 * height:  # Bitmap fonts state no real size
        size_pt = height
    text = "".join(" " * characters.follows_space[index] + characters.text[index] for index in row)
    if RIGHT_TO_LEFT.search(text):
        text = logical_order(characters, row, size_pt, page_is_rtl or is_right_to_left(text))
    text = SHAPES.sub(lambda shapes: unicodedata.normalize("NFKC", shapes[0]), UNPRINTABLE.sub("", text))
    text = " ".join(text.split())
    centre = float(characters.baselines[row[middle]]) - 0.3 * size_pt
    if not top[middle] < centre < bottom[middle] or characters.turns != characters.glyph_turns:
        centre = float(top[middle] + bottom[middle]) / 2
    box = Box(float(left.min()), centre - 0.6 * size_pt, float(right.max()), centre + 0.6 * size_pt)
    is_bold = is_bold and characters.font(row[0])[1] and characters.font(row[-1])[1]
    first_word = re.match(r"[^\s\u2e80-\u9fff]*.?", text)
    first_word_pt = box.width * len(first_word[0]) / len(text) if first_word and text else 0
    return Line(text, box, size_pt, is_bold, first_word_pt)
