"""Chooses a file's reader."""

import re
from collections.abc import Callable
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from analytics.documents.document import Document, Pictures
from analytics.documents.flow import flowing_document
from analytics.documents.limits import (
    ENDINGS,
    HTML_ENDINGS,
    MARKDOWN_ENDINGS,
    MAX_ELEMENTS,
    MAX_TEXT_BYTES,
    TEXT_ENDINGS,
    TOO_MANY_ELEMENTS,
)
from analytics.documents.pdf.conversion import convert_pdf
from analytics.documents.word import word_as_html
from analytics.errors import InputError
from analytics.formats.content import OFFICE_MARKS, decode


def convert(
    path: Path, name: str, pictures: Pictures, progress: Callable[[float], object] = lambda share: None
) -> Document:
    """PDF and Word are known by their content, and kinds of text by the ending of `name`."""
    ending = Path(name).suffix.lower()
    with path.open("rb") as file:
        start = file.read(1024)
    if not start:
        raise InputError("The file is empty.")
    if start.startswith(b"%PDF-") or (b"%PDF-" in start and ending not in TEXT_ENDINGS):
        return convert_pdf(path, pictures, progress)
    if start.startswith(OFFICE_MARKS):
        html, notes = word_as_html(path)
        document = flowing_document(html, pictures)
        document.notes += notes
        return document
    if ending in TEXT_ENDINGS:
        return flowing_document(text_as_html(read_text(path), ending), pictures)
    if ending in ENDINGS:
        raise InputError(f"The file's name ends in {ending}, but it is damaged or of another kind.")
    raise InputError("This kind of file cannot be read. Save it as PDF, Word (.docx), Markdown or HTML.")


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(
            f"The text is larger than {MAX_TEXT_BYTES >> 20} MB. Split it into several readings."
        )
    try:
        return decode(path.read_bytes())
    except InputError:
        raise InputError("The file is not text, or is damaged. Save it as UTF-8.") from None


def refuse_too_many(state: StateBlock, *_: object) -> bool:
    """Runs before each block, as a few bytes of table can stand for thousands of cells."""
    if len(state.tokens) > MAX_ELEMENTS:
        raise InputError(TOO_MANY_ELEMENTS)
    return False


def text_as_html(text: str, ending: str) -> str:
    if ending in HTML_ENDINGS:
        return text
    text = re.sub(r"\r\n?", "\n", text).strip("\n")
    is_markdown = ending in MARKDOWN_ENDINGS
    parser = MarkdownIt("commonmark", {"html": is_markdown}).enable(["table", "strikethrough"])
    parser.block.ruler.before("table", "limit", refuse_too_many)
    if is_markdown:
        return parser.render(re.sub(r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*)+---\n", "", text))  # Front matter
    if "\n\n" not in text:  # As copied from a word processor: a line for each paragraph
        text = re.sub(r"\n(?![|]|[a-z])", "\n\n", text)
    return parser.disable("code").render(text)  # An indented paragraph is no listing
