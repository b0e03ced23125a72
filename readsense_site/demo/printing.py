"""Sets a demo reading as a two-column PDF, so that the demo has one without a file in the repository."""

import ctypes
import io
import textwrap

import pypdfium2 as pdfium
import pypdfium2.raw as raw

PAGE_PT = (595, 620)
MARGIN_PT = 56
COLUMN_LEFTS_PT = (MARGIN_PT, 308)
COLUMN_CHARACTERS = 46
LEADING = 1.35
BODY = (b"Times-Roman", 11.5)
STYLES = {"#": (b"Helvetica-Bold", 20.0), "##": (b"Helvetica-Bold", 12.5)}


def printed(markdown: str) -> bytes:
    """Knows headings, paragraphs and lists, and moves to the next column between them."""
    pdf = pdfium.PdfDocument.new()
    pages: list[pdfium.PdfPage] = []
    column, y_pt = -1, 0.0
    for passage in markdown.replace("\n- ", "\n\n• ").split("\n\n"):
        mark, _, heading = passage.strip().partition(" ")
        font, size_pt = STYLES.get(mark, BODY)
        lines = textwrap.wrap(heading if mark in STYLES else passage.strip(), COLUMN_CHARACTERS)
        if y_pt - (len(lines) + 7 * (mark in STYLES)) * size_pt * LEADING < MARGIN_PT:
            column, y_pt = column + 1, PAGE_PT[1] - MARGIN_PT
            if column % 2 == 0:
                pages.append(pdf.new_page(*PAGE_PT))
        for line in lines:
            y_pt -= size_pt * LEADING
            text = raw.FPDFPageObj_NewTextObj(pdf, font, size_pt)
            raw.FPDFText_SetText(text, (ctypes.c_ushort * (len(line) + 1))(*map(ord, line)))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, COLUMN_LEFTS_PT[column % 2], y_pt)
            raw.FPDFPage_InsertObject(pages[-1], text)
        y_pt -= 0.7 * size_pt
    for page in pages:
        page.gen_content()
    file = io.BytesIO()
    pdf.save(file)
    pdf.close()
    return file.getvalue()
