"""Damages a file along its own structure, so that the damage gets past the reader's first checks."""

import gzip
import io
import json
import re
import zipfile
from contextlib import suppress

import h5py
import numpy as np
from scipy.io import loadmat, savemat

from analytics.errors import InputError
from analytics.visit.wire import MAX_VALUE, Batch, Table, decode_batch, encode_batch

NUMBERS = [0, 1, -1, 2, 255, 4999, 65_536, 2**31 - 1, -(2**31) + 1, 2**63, 10**30, 0.5, 1e-320, 1e308, -1e308]
WORDS = [
    *(str(number).encode() for number in NUMBERS),
    *b'nan inf -inf 1e999 . - , ; " "" 1,5 1.000,5 1e ( [ { * ^a$ % 0% 1/0 0/0 31.02.2026 25:61 &#0;'.split(),
    *(b"", b" ", b"\t", b"\n", b"\r", b"\0", b"\xff", b"9" * 5000, b"a" * 5000, "²٣ß\u2028".encode()),
]
VALUES = [*NUMBERS, float("nan"), float("inf"), "", "x", None, True, [], {}, [[]], ["x"], [1, 2], {"x": 1}]
TOKEN = re.compile(rb'[^\s,;"<>=/\[\]()]+')
NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")


def mutate(data, dice):
    """`dice` is a `random.Random`."""
    if not data or dice.random() < 0.1:
        return _bytes(data, dice)
    for start, change in CONTAINERS.items():
        if data.startswith(start):
            with suppress(Exception):  # Earlier damage may have broken the container
                return change(data, dice)
    return _bytes(data, dice) if b"\0" in data[:200] else _text(data, dice)


def _bytes(data, dice):
    at = dice.randrange(len(data) + 1)
    match dice.randrange(4):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + dice.choice(WORDS) + data[at + dice.choice([0, 1, 6]) :]
    patch = dice.choice([dice.randbytes(1), dice.randbytes(4), b"\xff\xff\xff\x7f", bytes(4)])
    return data[:at] + patch + data[at + len(patch) :]


def _text(data, dice):
    lines = data.splitlines(keepends=True)
    at = dice.randrange(len(lines))
    match dice.randrange(10):
        case 0:
            return b"".join(line for line in lines if dice.random() < 0.7)
        case 1:
            return b"".join(lines[:at] + dice.choices(lines, k=dice.randrange(4)) + lines[at + 1 :])
        case 2:
            return b"".join(lines[:at] + dice.choice([lines[: at - 1 : -1], [], lines[at : at + 1] * 9]))
        case 3 | 4:
            return _column(lines, dice.choice([0, at]), dice)
    tokens = list(dice.choice([TOKEN, NUMBER]).finditer(data))
    if not tokens:
        return data
    token, word = dice.choice(tokens), dice.choice([dice.choice(tokens)[0], *dice.choices(WORDS, k=3)])
    if dice.random() < 0.2:
        return data.replace(token[0], word[:40])
    return data[: token.start()] + word + data[token.end() :]


def _column(lines, first, dice):
    """Drops or doubles a column, or fills it with one word, from line `first` down."""
    separator = max([b"\t", b",", b";"], key=b"".join(lines).count)
    rows = [line.rstrip(b"\r\n").split(separator) for line in lines]
    at, word = dice.randrange(max(map(len, rows))), dice.choice(WORDS)[:40]
    change = dice.choice([lambda cells: [], lambda cells: cells * 2, *[lambda cells: [word]] * 3])
    for row in rows[first:]:
        row[at : at + 1] = change(row[at : at + 1])
    return b"".join(separator.join(row) + b"\n" for row in rows)


def _value(value, dice):
    """Changes one leaf of nested dicts, lists and arrays."""
    if isinstance(value, dict | list) and value and dice.random() < 0.9:
        key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if dice.random() < 0.15:
            del value[key]
        else:
            value[key] = _value(value[key], dice)
        return value
    if isinstance(value, np.ndarray) and value.size and value.dtype.kind in "iuf" and dice.random() < 0.8:
        odd = value.astype(float)
        odd.flat[dice.choice([dice.randrange(value.size), slice(None)])] = dice.choice(
            VALUES[: len(NUMBERS) + 2]
        )
        rows = np.atleast_1d(value)
        return dice.choice(
            [odd, odd, odd, rows.T, rows[:0], rows[:1], rows[1:], rows[::-1], rows.ravel(), rows[None]]
        )
    return json.loads(json.dumps(dice.choice(VALUES)))


def _json(data, dice):
    return json.dumps(_value(json.loads(data), dice)).encode()


def _gzip(data, dice):
    return gzip.compress(mutate(gzip.decompress(data), dice), 1, mtime=0)


def _zip(data, dice):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        names = old.namelist()
        victim = dice.choice(
            [*names, *[name for name in names if re.search("sheet1|document.xml$", name)] * 4]
        )
        for name in names:
            if name != victim or dice.random() < 0.9:
                content = old.read(name)
                new.writestr(zipfile.ZipInfo(name), mutate(content, dice) if name == victim else content)
    return file.getvalue()


def _hdf5(data, dice):
    with h5py.File(file := io.BytesIO(data), "r+") as root:
        root.visit((names := []).append)
        name = dice.choice(names)
        old = np.asarray(root[name][()]) if isinstance(root[name], h5py.Dataset) else None
        del root[name]
        match dice.randrange(8):
            case 0:
                root[name] = h5py.SoftLink(f"/{dice.choice(names)}")
            case 1:
                root.create_group(name)
            case 2:
                pass
            case _:
                root[name] = _value(old, dice)
    return file.getvalue()


def _matlab(data, dice):
    variables = loadmat(io.BytesIO(data), simplify_cells=True)
    own = {name: value for name, value in variables.items() if not name.startswith("__")}
    savemat(file := io.BytesIO(), _value(own, dice))
    return data[:116] + file.getvalue()[116:]  # The header holds the time of day


def _batch(data, dice):
    """Mostly sound batches that no browser would send, since those reach the analysis."""
    batch = decode_batch(data)
    tables = {table: rows.copy() for table, rows in batch.tables.items()}
    header = [batch.seq, batch.start_ms, batch.duration_ms]
    for _ in range(20):
        odd = dice.choice([dice.randrange(300), *(n for n in NUMBERS[:9] if abs(n) <= MAX_VALUE)])
        if not tables or dice.random() < 0.1:
            header[dice.randrange(3)] = abs(odd)
        else:
            rows = tables[table := dice.choice(list(tables))]
            if dice.random() < 0.15:
                tables[table] = np.repeat(rows, dice.choice([0, 2, 9]), axis=0)
            elif len(rows):
                place = dice.choice([dice.randrange(len(rows)), slice(None)])
                rows[place, dice.randrange(1, rows.shape[1])] = odd
        with suppress(InputError):
            if dice.random() < 0.6:
                return encode_batch(Batch(*header, {Table(t): r for t, r in tables.items()}, batch.strings))
    return data


CONTAINERS = {
    b"\x1f\x8b": _gzip,
    b"PK\x03\x04": _zip,
    b"\x89HDF": _hdf5,
    b"MATLAB 7.3": _hdf5,
    b"MATLAB 5": _matlab,
    b"{": _json,
    b"\x01": _batch,
}
