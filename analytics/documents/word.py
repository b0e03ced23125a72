"""Word files as HTML."""

import zipfile
from pathlib import Path

import mammoth

from analytics.documents.limits import TOO_MANY_ELEMENTS
from analytics.errors import InputError
from analytics.formats.content import COMPOUND_FILE_MARK, check_zip_methods

MAX_UNPACKED_BYTES = 300 * 2**20
MAX_XML_BYTES = 50 * 2**20
MAX_XML_TAGS = 2_000_000
STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Intense Quote'] => blockquote > p:fresh
"""


def word_as_html(path: Path) -> tuple[str, list[str]]:
    """Unsanitised HTML, and notes on what was left out."""
    content = path.read_bytes()
    if content.startswith(COMPOUND_FILE_MARK):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("The Word file is protected by a password. Save a copy without one.")
        raise InputError("The file is in an old Office format, such as .doc. Save it as .docx or PDF.")
    try:
        with zipfile.ZipFile(path) as archive, path.open("rb") as file:
            check_contents(archive)
            result = mammoth.convert_to_html(
                file, style_map=STYLES, include_embedded_style_map=False, external_file_access=False
            )
            has_charts = any(
                name.startswith(("word/charts/", "word/diagrams/")) for name in archive.namelist()
            )
    except InputError:
        raise
    except Exception as error:  # Mammoth passes on whatever its zip and XML readers raise
        raise InputError("The Word file is damaged or cut short. Save it again from Word.") from error
    has_equations = any("oMath" in message.message for message in result.messages)
    lost = [name for name, found in (("equations", has_equations), ("charts", has_charts)) if found]
    notes = [f"Its {' and '.join(lost)} were left out. To keep them, save it as PDF."] if lost else []
    return result.value, notes


def check_contents(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if not any(member.filename.startswith("word/") for member in members):
        raise InputError("The file is not a Word document. Save it as PDF or .docx.")
    check_zip_methods(archive)
    texts = [member for member in members if not member.filename.startswith("word/media/")]
    xml_bytes = sum(member.file_size for member in texts)
    if xml_bytes > MAX_XML_BYTES or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The Word file unpacks to more than {MAX_XML_BYTES >> 20} MB of text or "
            f"{MAX_UNPACKED_BYTES >> 20} MB in all. Split it, or save it as PDF."
        )
    if sum(archive.read(member).count(b"<") for member in texts) > MAX_XML_TAGS:
        raise InputError(TOO_MANY_ELEMENTS)
