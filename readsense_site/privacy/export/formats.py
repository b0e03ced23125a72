"""Rows as CSV or JSON, a piece at a time."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from readsense_site.web.exports import as_text

Pieces = Iterable[bytes]
PIECE_CHARACTERS = 2**18


def as_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(as_text, header))
    for row in rows:
        writer.writerow(map(as_text, row))
        if text.tell() > PIECE_CHARACTERS:
            yield text.getvalue().encode()
            writer = csv.writer(text := io.StringIO())
    yield text.getvalue().encode()


def as_json(rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """A list with a line for each field, so that long arrays do not bury the rest."""
    encode = msgspec.json.Encoder(enc_hook=_plain).encode
    yield b"["
    for number, row in enumerate(rows):
        fields = b",\n".join(b"    %s: %s" % (encode(name), encode(value)) for name, value in row.items())
        yield b"%s\n  {\n%s\n  }" % (b"," * (number > 0), fields)
    yield b"\n]\n"


def _plain(value: Any) -> object:
    """NumPy's arrays and numbers."""
    return value.tolist()
