"""A file's bytes and text, whether or not it is gzipped, within a size limit."""

import gzip
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from analytics.errors import InputError

MAX_BYTES = 2 * 2**30
CHUNK_BYTES = 4 * 2**20
# Real recordings shrink up to about 50 times; gzip's own ceiling is 1,032.
MAX_GZIP_RATIO = 300
# How Word and Excel files start: a zip, or the container of their older formats.
ZIP_MARK, COMPOUND_FILE_MARK = OFFICE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Python unpacks the other methods without a bound on memory.
ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# A table holds too little language to choose among more: with cp1251, Müller becomes Mьller.
ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 gb18030".split()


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
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    if not encoding or "\0" in (text := data.decode(encoding, errors="replace")):
        raise InputError("The file is not text, or is damaged. Save it as CSV (UTF-8) or Excel.")
    return unicodedata.normalize("NFC", text.lstrip("\ufeff"))  # Saving again can add a second mark


def sibling(path: Path, word: str, replacement: str) -> Path | None:
    """The file beside `path` that has `replacement` for `word` in its name, gzipped or not."""
    before, found, after = path.name.removesuffix(".gz").rpartition(word)
    names = (before + replacement + after + ending for ending in ("", ".gz") if found)
    return next((other for other in map(path.with_name, names) if other.is_file()), None)
