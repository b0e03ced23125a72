"""Rows as CSV or JSON, a piece at a time."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec

from readsense_site.web.exports import csv_blocks

Pieces = Iterable[bytes]


def as_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8
    yield from csv_blocks(chain([header], rows))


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
