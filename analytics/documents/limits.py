"""What can be converted. This is light to import, unlike the readers."""

MAX_PAGES = 1_000
MAX_TEXT_BYTES = 20 * 2**20
HTML_ENDINGS = (".html", ".htm", ".xhtml")
MARKDOWN_ENDINGS = (".md", ".markdown")
TEXT_ENDINGS = (*HTML_ENDINGS, *MARKDOWN_ENDINGS, ".txt")
ENDINGS = (".pdf", ".docx", *TEXT_ENDINGS)
