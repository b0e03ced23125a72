"""The HTML of a PDF's pages. static/reading.css lays it out, with no script, so it also suits a heat map.

Lengths are hundredths of the page's width. Each line is justified to a little more than its natural width in
the browser's font, then scaled onto the printed line.
"""

import re
from html import escape

from analytics.documents.document import Document, Pictures, is_right_to_left, likely_language
from analytics.documents.pdf.lines import Line
from analytics.documents.pdf.paragraphs import BROKEN_WORD, Passage
from analytics.documents.pdf.sheets import Sheet
from analytics.visit import BlockKind

FONT_SIZE = 10  # As in the style sheet: far above any browser's least size
LINE_HEIGHT = 1.15
# What characters take in Arial, in ems, less the 0.56 of most.
EXTRA_WIDTHS = [
    (re.compile(r"[ijl'|]"), -0.33),
    (re.compile(r"[ ftI.,:;!/\[\]]"), -0.28),
    (re.compile(r"[r()\-]"), -0.22),
    (re.compile(r"[cksvxyz]"), -0.06),
    (re.compile(r"[A-HJ-Zw&]"), 0.14),
    (re.compile(r"[mMW%@—]"), 0.27),
    (re.compile(r"[\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uff60]"), 0.44),
    (re.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]"), -0.56),
]


def sheet_html(sheet: Sheet, document: Document, pictures: Pictures) -> str:
    width, height = (round(side, 2) for side in sheet.box[2:])
    shown = (height, width) if sheet.turns % 2 else (width, height)
    url = pictures.url_of(f"page-{sheet.number}")
    loading = 'fetchpriority="high"' if sheet.number == 1 else 'loading="lazy"'
    passages = "".join(passage_html(passage, sheet, document, url) for passage in sheet.passages)
    return (
        f'<div class="sheet{" sideways" * (sheet.turns % 2)}" id="page-{sheet.number}" '
        f'role="group" aria-label="Page {sheet.number}" '
        f'style="--shape:{shown[0] / shown[1]:.4f};--upright:{width / height:.4f};--turns:{sheet.turns}">'
        f'<img {loading} src="{url}" alt="" data-readsense-ignore><div class="layer">{passages}</div></div>'
    )


def passage_html(passage: Passage, sheet: Sheet, document: Document, url: str) -> str:
    unit, text, box = sheet.box.width / 100, passage.text, passage.box
    style = f"--x:{box.left / unit:.2f};--y:{box.top / unit:.2f};"
    style += f"--w:{box.width / unit:.2f};--h:{box.height / unit:.2f}"
    content = "".join(
        line_html(line, after, passage, unit)
        for line, after in zip(passage.lines, passage.joints, strict=True)
    )
    if passage.picture:
        label = f"Page {sheet.number}" if sheet.is_scan else f"Figure on page {sheet.number}"
        tag, block_id = "figure", document.add_block(BlockKind.FIGURE, text, 0, passage.picture, label)
        description = f"{label}, a picture with no text to read out" if sheet.is_scan else label
        content = f'<img loading="lazy" src="{url}" alt="">{content}'
        more = f' aria-label="{description}"'
    else:
        kind = BlockKind.HEADING if passage.level else BlockKind.PARAGRAPH
        tag, block_id = (
            f"h{passage.level}" if passage.level else "p",
            document.add_block(kind, text, passage.level),
        )
        more = ' dir="rtl"' if is_right_to_left(text) else ""
        more += f' lang="{language}"' if (language := likely_language(text)) else ""
    return f'<{tag} id="{block_id}" data-readsense-block="{block_id}" style="{style}"{more}>{content}</{tag}>'


def line_html(line: Line, after: str, passage: Passage, unit: float) -> str:
    width_em = natural_width_em(line.text) * (1.04 if " " in line.text else 1)
    across = line.box.width / unit / (width_em * FONT_SIZE)
    down = line.box.height / unit / (LINE_HEIGHT * FONT_SIZE)
    x, y = (line.box.left - passage.box.left) / unit, (line.box.top - passage.box.top) / unit
    text = line.text[:-1] + after if after == BROKEN_WORD else line.text + after
    style = f"width:{width_em:.1f}em;translate:{x:.2f}cqw {y:.2f}cqw;scale:{across:.4f} {down:.3f}"
    return f'<span style="{style}">{escape(text, quote=False)}</span>'


def natural_width_em(text: str) -> float:
    extra = sum(width * len(characters.findall(text)) for characters, width in EXTRA_WIDTHS)
    return max(round(0.56 * len(text) + extra, 1), 0.2)
