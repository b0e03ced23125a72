"""A page's characters and their boxes, turned so that its text runs across."""

import ctypes
import math
import re
import statistics
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from analytics.arrays import Floats
from analytics.documents.pdf.geometry import Box

Boxes = Floats

MAX_CHARACTERS_PER_PAGE = 100_000
BOLD_FONT = re.compile(rb"bold|black|demi|-medi|cmbx|sfbx", re.IGNORECASE)
BREAKING_HYPHEN = 2  # PDFium's code for a hyphen that ends a line


@dataclass
class Characters:
    """`turns` is how many quarter turns clockwise the text lies from upright in the PDF's own space.

    `glyph_turns` is the same, except where upright characters are set in columns.
    """

    source: pdfium.PdfTextPage
    crop: tuple[float, float, float, float]
    turns: int
    glyph_turns: int
    text: list[str]
    indices: list[int]
    follows_space: list[bool]
    boxes: Boxes
    baselines: Floats

    @property
    def page_box(self) -> Box:
        return Box(*upright(np.array([self.crop]), self.crop, self.turns)[0].tolist())

    def is_askew(self, position: int) -> bool:
        """Such as a watermark, or a stamp along the margin. Slanted type is not."""
        angle = raw.FPDFText_GetCharAngle(self.source, self.indices[position])
        return math.cos(angle - self.glyph_turns * math.pi / 2) < math.cos(math.radians(25))

    def font(self, position: int) -> tuple[float, bool]:
        """Its size in points, and whether it is bold."""
        index, matrix, name = self.indices[position], raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        raw.FPDFText_GetMatrix(self.source, index, matrix)
        raw.FPDFText_GetFontInfo(self.source, index, name, len(name), None)
        size_pt = raw.FPDFText_GetFontSize(self.source, index) * math.hypot(matrix.c, matrix.d)
        return size_pt, bool(BOLD_FONT.search(name.value))


def read_characters(page: pdfium.PdfPage) -> Characters:
    source, glyph_turns = upright_text(page)
    rectangle = raw.FS_RECTF()
    handle, x, y = source.raw, ctypes.c_double(), ctypes.c_double()
    text: list[str] = []
    indices, follows_space, rows = [], [], []
    after_space = False
    for index in range(min(source.count_chars(), MAX_CHARACTERS_PER_PAGE)):
        code = raw.FPDFText_GetUnicode(handle, index)
        if 0xDC00 <= code < 0xE000 and text and 0xD800 <= (high := ord(text[-1][0])) < 0xDC00:
            text[-1] = chr(0x10000 + (high - 0xD800) * 0x400 + code - 0xDC00)
            continue
        character = "-" if code == BREAKING_HYPHEN else chr(min(code, 0x10FFFF))
        if character.isspace():
            after_space = True
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        text.append(character)
        indices.append(index)
        follows_space.append(after_space)
        rows.append((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top, x.value, y.value))
        after_space = False
    crop = page.get_bbox()
    boxes, origins = np.hsplit(np.nan_to_num(np.array(rows, float).reshape(-1, 6)), [4])
    turns = 1 if glyph_turns == 0 and is_in_columns(origins) else glyph_turns
    boxes, baselines = upright(boxes, crop, turns), upright(np.tile(origins, 2), crop, turns)[:, 1]
    return Characters(source, crop, turns, glyph_turns, text, indices, follows_space, boxes, baselines)


def upright_text(page: pdfium.PdfPage) -> tuple[pdfium.PdfTextPage, int]:
    """PDFium orders and spaces text as if it were shown upright, so the page is turned to suit."""
    source, rotation = page.get_textpage(), page.get_rotation()
    count = source.count_chars()
    drawn = [
        index for index in range(0, count, count // 40 + 1) if not raw.FPDFText_IsGenerated(source, index)
    ]
    quarters = [round(raw.FPDFText_GetCharAngle(source, index) / (math.pi / 2)) % 4 for index in drawn]
    turns = statistics.mode(quarters or [-rotation // 90 % 4])
    if (turns * 90 + rotation) % 360:
        page.set_rotation(-turns * 90 % 360)
        source = page.get_textpage()
        page.set_rotation(rotation)
    return source, turns


def is_in_columns(origins: Floats) -> bool:
    """As Chinese and Japanese may be."""
    across, up = np.diff(origins, axis=0).T
    return len(origins) > 20 and bool(np.mean((abs(across) < 1) & (up < -1)) > 0.6)


def upright(boxes: Boxes, crop: tuple[float, float, float, float], turns: int) -> Boxes:
    """From the PDF's left, bottom, right, top to the order and axes of `Box`."""
    width, height = crop[2] - crop[0], crop[3] - crop[1]
    left, bottom, right, top = boxes.T
    left, top, right, bottom = left - crop[0], crop[3] - top, right - crop[0], crop[3] - bottom
    for _ in range(turns):
        left, top, right, bottom = top, width - right, bottom, width - left
        width, height = height, width
    return np.column_stack([left, top, right, bottom])
