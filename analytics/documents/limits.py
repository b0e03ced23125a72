"""What can be converted. This is light to import, unlike the readers."""

MAX_PAGES = 1_000
MAX_TEXT_BYTES = 20 * 2**20
MAX_ELEMENTS = 200_000
TOO_MANY_ELEMENTS = (
    "The document has too many paragraphs, cells or changes of style. Split it, or save it as PDF."
)
HTML_ENDINGS = (".html", ".htm", ".xhtml")
MARKDOWN_ENDINGS = (".md", ".markdown")
TEXT_ENDINGS = (*HTML_ENDINGS, *MARKDOWN_ENDINGS, ".txt")
ENDINGS = (".pdf", ".docx", *TEXT_ENDINGS)
