"""Separates an ASC file's sample lines from the rest and parses them, a few megabytes at a time."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import get_args

import numpy as np
import polars as pl

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.formats.gaze.timeline import in_time_order
from analytics.gaze.recording import Eye, EyeSamples, Samples

MAX_OTHER_LINES = 5_000_000
MAX_LINE_BYTES = 2**20
OFF_SCALE = 32767  # some converters write a huge number for a lost position

_NAN = np.float64(np.nan).tobytes()
_NUMBER = rb"(?:[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|\.|[Nn]a[Nn])"
_SAMPLE_START = re.compile(rb"\d+(\.\d+)?(\t|( +%b){3}(\s|$))" % _NUMBER)
_BINOCULAR_STATUS = re.compile(rb"[.ICR]{5}")


class SampleParser:
    """Feed it with `split`, then take `samples()` and `other_lines`."""

    def __init__(self) -> None:
        self.other_lines: list[bytes] = []
        self._declared: tuple[Eye, ...] = ()
        self._eyes: tuple[Eye, ...] = ()  # of the pending rows
        self._is_new_block = True
        self._pending: list[bytes] = []
        # Byte arrays grow in place, so a long recording is never held twice.
        self._columns: dict[str, bytearray] = {}

    def split(self, chunks: Iterable[bytes]) -> None:
        for chunk in _whole_lines(chunks):
            characters = np.frombuffer(chunk, np.uint8)
            ends = np.flatnonzero(characters == ord("\n")) + 1
            starts = np.append(0, ends[:-1])
            first = characters[starts]
            is_other = (first < ord("0")) | (first > ord("9"))
            if len(self.other_lines) + is_other.sum() > MAX_OTHER_LINES:
                raise InputError(f"The file has more than {MAX_OTHER_LINES:,} events and messages.")
            position = 0
            for start, end in zip(starts[is_other].tolist(), ends[is_other].tolist(), strict=True):
                if start > position:
                    self._add_samples(chunk[position:start])
                self._add_other(chunk[start:end])
                position = end
            self._add_samples(chunk[position:])
            self._parse_pending()

    def _add_other(self, line: bytes) -> None:
        if not line.startswith((b"SFIX", b"SSACC", b"SBLINK")):  # an event's last line says it all again
            self.other_lines.append(line)
        if line.startswith((b"START", b"SAMPLES")):
            named: dict[Eye, bytes] = {"left": b"LEFT", "right": b"RIGHT"}
            self._declared = tuple(eye for eye, word in named.items() if word in line) or self._declared
            self._is_new_block = True

    def _add_samples(self, lines: bytes) -> None:
        start = 0
        while self._is_new_block and start < len(lines):
            end = lines.index(b"\n", start) + 1
            if not _SAMPLE_START.match(lines, start, end):
                start = end
                continue
            eyes = _eyes_in(lines[start:end].split(), self._declared)
            if eyes != self._eyes:
                self._parse_pending()
            self._eyes, self._is_new_block = eyes, False
        if start < len(lines):
            self._pending.append(lines[start:])

    def _parse_pending(self) -> None:
        if not self._pending:
            return
        part = _parse(b"".join(self._pending), 1 + 3 * len(self._eyes))
        part.columns = ["time", *(f"{eye} {name}" for eye in self._eyes for name in ("x", "y", "pupil"))]
        self._pending = []
        earlier_rows = len(self._columns.get("time", b"")) // len(_NAN)
        for name in set(part.columns) - set(self._columns):
            self._columns[name] = bytearray(_NAN * earlier_rows)
        for name, column in self._columns.items():
            column.extend(part[name].to_numpy().data if name in part else _NAN * len(part))

    def samples(self) -> Samples:
        if not self._columns.get("time"):
            return Samples()
        columns = {name: np.frombuffer(column) for name, column in self._columns.items()}
        eyes = {eye: _eye(columns, eye) for eye in get_args(Eye) if f"{eye} x" in columns}
        return in_time_order(Samples(columns["time"], eyes))


def _eye(columns: dict[str, Floats], eye: Eye) -> EyeSamples:
    x, y, pupil = (columns[f"{eye} {name}"] for name in ("x", "y", "pupil"))
    lost = ~((x > -OFF_SCALE) & (x < OFF_SCALE) & (y > -OFF_SCALE) & (y < OFF_SCALE))
    x[lost] = y[lost] = pupil[lost | (pupil <= 0)] = np.nan
    return EyeSamples(x, y, pupil)


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        lines, newline, rest = (rest + (chunk if b"\n" in chunk else chunk.replace(b"\r", b"\n"))).rpartition(
            b"\n"
        )
        if len(rest) > MAX_LINE_BYTES:
            raise InputError("The ASC file is damaged: one line is over a megabyte long.")
        if newline:
            yield lines + newline
    # A last line without its end may be cut anywhere, even inside a number.
    if rest.startswith((b"END", b"MSG")) or re.search(rb"\s[.A-Z]{3,}\s*$", rest):
        yield rest + b"\n"


def _eyes_in(row: list[bytes], declared: tuple[Eye, ...]) -> tuple[Eye, ...]:
    """A block's first row overrules what the block declares."""
    numbers = next((i for i, cell in enumerate(row) if not re.fullmatch(_NUMBER, cell)), len(row))
    if numbers >= 7 and (len(declared) == 2 or _BINOCULAR_STATUS.fullmatch(b"".join(row[numbers:][:1]))):
        return ("left", "right")
    return declared if len(declared) == 1 else ("combined",)


def _parse(lines: bytes, width: int) -> pl.DataFrame:
    """Time, then x, y and pupil of each eye. These come first, whichever other columns follow."""
    with suppress(pl.exceptions.PolarsError):
        frame = _read_numbers(lines, width)
        if not frame[:, -1].has_nulls():  # a row that is cut short has no pupil
            return frame
    return _read_numbers(b"".join(_tidied(lines, width)), width)


def _read_numbers(lines: bytes, width: int) -> pl.DataFrame:
    return pl.read_csv(
        lines,
        has_header=False,
        separator="\t",
        quote_char=None,
        schema={f"column_{index}": pl.Float64 for index in range(width)},
        null_values="   .",
        truncate_ragged_lines=True,
        extra_columns="ignore",
        raise_if_empty=False,
    )


def _tidied(lines: bytes, width: int) -> Iterator[bytes]:
    """The slow way, for spaces in place of tabs, and for messages whose second line starts with a digit."""
    sample = re.compile(rb"\d+(?:\.\d+)?(?:\s+%b){%d}(?=\s|$)" % (_NUMBER, width - 1))
    for line in lines.splitlines():
        if match := sample.match(line):
            yield b"\t".join(b"" if cell == b"." else cell for cell in match[0].split()) + b"\n"
        elif _SAMPLE_START.match(line):
            raise InputError(
                f"The sample at time {line.split()[0].decode()[:20]} is damaged. Convert the EDF again."
            )
