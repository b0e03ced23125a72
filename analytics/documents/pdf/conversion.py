"""A whole PDF."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from analytics.documents.document import Document, Pictures
from analytics.documents.limits import MAX_PAGES
from analytics.documents.pdf import outline
from analytics.documents.pdf.layer import sheet_html
from analytics.documents.pdf.sheets import Sheet, read_sheet, render
from analytics.errors import InputError
from analytics.visit.wire import MAX_BLOCKS

ENCODERS = 2
PDFIUM = threading.Lock()  # It may not be called from two threads at once
REFUSALS = {
    raw.FPDF_ERR_PASSWORD: "The PDF is protected by a password. Save or print a copy without one.",
    raw.FPDF_ERR_SECURITY: "The PDF is locked by a publisher's rights management. Ask for an open copy.",
}
DAMAGED = "The PDF is damaged or cut short. Download or export it again."


def convert_pdf(path: Path, pictures: Pictures, progress: Callable[[float], object]) -> Document:
    with PDFIUM, closing(open_pdf(path)) as pdf:
        sheets = read_sheets(pdf, pictures, progress)
    body_pt = outline.body_size_pt(sheets)
    outline.drop_running_heads(sheets, body_pt)
    outline.find_headings(sheets, body_pt)
    document = Document(sheets=len(sheets), notes=scan_notes(sheets))
    if outline.limit_blocks(sheets, MAX_BLOCKS):
        document.notes.append(
            f"It has over {MAX_BLOCKS:,} paragraphs, so some short ones are tracked together."
        )
    pages = "".join(sheet_html(sheet, document, pictures) for sheet in sheets)
    if not document.blocks:
        raise InputError("Every page of the PDF is blank.")
    document.html = f'<div class="reading printed">{pages}</div>'
    return document


def open_pdf(path: Path) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        raise InputError(REFUSALS.get(error.err_code, DAMAGED)) from error


def read_sheets(
    pdf: pdfium.PdfDocument, pictures: Pictures, progress: Callable[[float], object]
) -> list[Sheet]:
    if len(pdf) > MAX_PAGES:
        raise InputError(
            f"The PDF has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}. Split it by chapter."
        )
    pdf.init_forms()
    sheets = []
    saving: deque[Future[None]] = deque()
    with ThreadPoolExecutor(ENCODERS) as encoders:
        for number in range(1, len(pdf) + 1):
            try:
                with closing(pdf[number - 1]) as page:
                    picture = render(page)
                    sheets.append(read_sheet(page, number, picture))
            except pdfium.PdfiumError as error:
                raise InputError(
                    f"Page {number} of the PDF is damaged. Download or export it again."
                ) from error
            saving.append(encoders.submit(pictures.save, f"page-{number}", picture))
            if len(saving) > ENCODERS:
                saving.popleft().result()
            progress(number / len(pdf))
    for last in saving:
        last.result()
    return sheets


def scan_notes(sheets: list[Sheet]) -> list[str]:
    scans = sum(sheet.is_scan for sheet in sheets)
    if not scans:
        return []
    if scans == sum(bool(sheet.passages) for sheet in sheets):
        what = "This PDF is a scan with no text, so it is tracked by page, not by paragraph."
    elif scans == 1:
        what = "One page is a picture with no text, so it is tracked as a whole page."
    else:
        what = f"{scans} pages are pictures with no text, so they are tracked by page."
    return [f"{what} Screen readers cannot read a picture: run text recognition (OCR) and replace the file."]
