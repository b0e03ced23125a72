"""One page of a PDF: its picture, paragraphs and figures."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from analytics.documents.document import count_words, digest
from analytics.documents.pdf.characters import Characters, read_characters, upright
from analytics.documents.pdf.geometry import Box
from analytics.documents.pdf.lines import Line, read_lines
from analytics.documents.pdf.paragraphs import Passage, paragraphs

PICTURE_PIXELS = 1500 * 2000
MAX_PICTURE_SIDE_PX = 8_000
MAX_DRAWN_OBJECTS = 5_000
LEAST_FIGURE_PT = 45
FIGURE_GAP_PT = 8
# A frame or tint with more text than this in it is a box of text, not a figure.
MAX_TEXT_SHARE = 0.15
# A library's stamp does not make a scan readable.
MAX_STAMP_WORDS = 30


@dataclass
class Sheet:
    """`box` and the passages are upright. The page shows them `turns` quarter turns clockwise from that."""

    number: int
    box: Box
    turns: int
    passages: list[Passage]
    is_scan: bool


def render(page: pdfium.PdfPage) -> Image.Image:
    width, height = page.get_size()
    scale = min(math.sqrt(PICTURE_PIXELS / (width * height)), MAX_PICTURE_SIDE_PX / max(width, height))
    return page.render(scale=scale, rev_byteorder=True, prefer_bgrx=True).to_pil().convert("RGB")


def read_sheet(page: pdfium.PdfPage, number: int, picture: Image.Image) -> Sheet:
    characters = read_characters(page)
    box, turns = characters.page_box, (characters.turns + page.get_rotation() // 90) % 4
    lines = read_lines(characters)
    drawn, images = drawn_boxes(page, characters)
    is_stamped_scan = any(image.area > 0.8 * box.area for image in images) and (
        sum(count_words(line.text) for line in lines) <= MAX_STAMP_WORDS
        and all(not 0.12 < line.box.top / box.height < 0.88 for line in lines)
    )
    if not lines or is_stamped_scan:
        darkest, lightest = np.percentile(np.asarray(picture.reduce(4).convert("L")), [0, 100])
        whole = (
            [Passage([], box, picture=pixels_name(picture, box, box, turns))] if darkest < lightest else []
        )
        return Sheet(number, box, turns, whole, is_scan=bool(whole))
    figures = []
    for area in figure_boxes(drawn, lines, box):
        labels = [line for line in lines if area.holds_centre_of(line.box)]
        lines = [line for line in lines if not area.holds_centre_of(line.box)]
        figures.append(Passage(labels, area, picture=pixels_name(picture, area, box, turns)))
    passages = paragraphs(lines)
    for figure in figures:
        passages.insert(place_of(figure.box, passages), figure)
    return Sheet(number, box, turns, passages, is_scan=False)


def drawn_boxes(page: pdfium.PdfPage, characters: Characters) -> tuple[list[Box], list[Box]]:
    """Of all that is not text, and of the images among it."""
    objects = islice(page.get_objects(max_depth=1), MAX_DRAWN_OBJECTS)
    drawn = [each for each in objects if each.type != raw.FPDF_PAGEOBJ_TEXT]
    bounds = np.nan_to_num(np.array([each.get_bounds() for each in drawn], float).reshape(-1, 4))
    _, _, width, height = characters.page_box
    on_page = upright(bounds, characters.crop, characters.turns).clip(0, [width, height, width, height])
    boxes = [Box(*row) for row in on_page.tolist()]
    return boxes, [box for box, each in zip(boxes, drawn, strict=True) if each.type == raw.FPDF_PAGEOBJ_IMAGE]


def figure_boxes(drawn: list[Box], lines: list[Line], page: Box) -> list[Box]:
    def is_backdrop(box: Box) -> bool:
        if min(box.width, box.height) < LEAST_FIGURE_PT:
            return False
        inside = [line for line in lines if box.holds_centre_of(line.box)]
        is_prose = sum(count_words(line.text) for line in inside) > 5 * len(inside)
        text_area = sum(line.box.area for line in inside)
        return box.area > 0.7 * page.area or is_prose or text_area > MAX_TEXT_SHARE * box.area

    clusters: list[Box] = []
    for box in drawn:
        if is_backdrop(box):
            continue
        while near := [cluster for cluster in clusters if cluster.touches(box, FIGURE_GAP_PT)]:
            clusters = [cluster for cluster in clusters if cluster not in near]
            box = Box.around([box, *near])
        clusters.append(box)
    return [box for box in clusters if min(box.width, box.height) >= LEAST_FIGURE_PT and not is_backdrop(box)]


def place_of(figure: Box, passages: list[Passage]) -> int:
    """Before the first passage beneath it."""
    beneath = figure._replace(top=figure.bottom, bottom=math.inf)
    return next((at for at, passage in enumerate(passages) if passage.box.touches(beneath)), len(passages))


def pixels_name(picture: Image.Image, area: Box, page: Box, turns: int) -> str:
    turned = picture.rotate(90 * turns, expand=True) if turns else picture
    scale = turned.width / page.width
    left, top, right, bottom = (round(edge * scale) for edge in area)
    return digest(turned.crop((left, top, right, bottom)).reduce(4).tobytes())
