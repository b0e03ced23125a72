"""A file's bytes and text, whether or not it is gzipped, within a size limit."""

import gzip
import math
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from analytics.errors import InputError

MAX_BYTES = 2 * 2**30
CHUNK_BYTES = 4 * 2**20
# Real recordings shrink up to about 50 times; gzip's own ceiling is 1,032.
MAX_GZIP_RATIO = 300
# How Word and Excel files start: a zip, or the container of their older formats.
ZIP_MARK, COMPOUND_FILE_MARK = OFFICE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Python unpacks the other methods without a bound on memory.
ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# The likeliest first: a table of numbers holds too little language to choose by.
ENCODINGS = [
    "ascii",
    "utf_8",
    "utf_16",
    "cp1252",
    "cp1251",
    "cp932",
    "gb18030",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
]


def read_chunks(path: Path, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            while chunk := stream.read(size):
                if stream.tell() > MAX_BYTES:
                    raise InputError(f"The file holds more than {MAX_BYTES >> 30} GB. Export it in parts.")
                if stream.tell() > CHUNK_BYTES + MAX_GZIP_RATIO * file.tell():
                    raise InputError(f"The file unpacks to more than {MAX_GZIP_RATIO} times its size.")
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short. Upload it again.") from error
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from error


def read_start(path: Path, size: int = 2**16) -> bytes:
    return next(read_chunks(path, size), b"")


def as_ascii(start: bytes) -> bytes:
    """For recognising a format by the keywords at a file's start, which this shows in UTF-16 too."""
    return start.replace(b"\0", b"").replace(b"\r", b"\n").lstrip(b"\xff\xfe\xef\xbb\xbf")


def read_bytes(path: Path) -> bytes:
    return b"".join(read_chunks(path))


def check_zip_methods(archive: zipfile.ZipFile) -> None:
    """After this, declared sizes can be trusted: `zipfile` never gives more."""
    if any(member.compress_type not in ZIP_METHODS for member in archive.infolist()):
        raise InputError("The file is packed by another method than Deflate. Save or zip it again.")


def decode(data: bytes) -> str:
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    for match in sorted(matches, key=_doubt):
        if "\0" not in (text := str(match)):
            return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    raise InputError("The file is not text, or is damaged. Save it as CSV (UTF-8) or Excel.")


def _doubt(match: CharsetMatch) -> tuple[bool, int]:
    """Valid UTF-8 is never an accident, however odd its text looks."""
    return match.encoding != "utf_8" and match.chaos > 0.2, ENCODINGS.index(match.encoding)


def sibling(path: Path, word: str, replacement: str) -> Path | None:
    """The file beside `path` that has `replacement` for `word` in its name, gzipped or not."""
    before, found, after = path.name.removesuffix(".gz").rpartition(word)
    names = (before + replacement + after + ending for ending in ("", ".gz") if found)
    return next((other for other in map(path.with_name, names) if other.is_file()), None)
