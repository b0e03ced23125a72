"""Results that add up across visits, screens and students, and how they are stored."""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Stored = bytes | memoryview
PackedArray = tuple[str, tuple[int, ...], bytes]


def pack(array: Array) -> PackedArray:
    return array.dtype.str, array.shape, zlib.compress(array.tobytes(), level=1)


def unpack(dtype: str, shape: tuple[int, ...], data: bytes) -> Array:
    return np.frombuffer(zlib.decompress(data), dtype).reshape(shape)


def array_to_bytes(array: Array) -> bytes:
    return msgspec.msgpack.encode(pack(array))


def array_from_bytes(data: Stored) -> Array:
    return unpack(*msgspec.msgpack.decode(data))


@dataclass
class Tally:
    block_ids: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    per_block: dict[str, Array] = field(default_factory=dict)  # The first axis runs over block_ids
    totals: dict[str, Array] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        groups = [
            {name: pack(array) for name, array in arrays.items()} for arrays in (self.per_block, self.totals)
        ]
        return msgspec.msgpack.encode([pack(self.block_ids), *groups])

    @classmethod
    def from_bytes(cls, data: Stored, only: Collection[str] | None = None) -> Self:
        """`only` names the per-block arrays to load; heat is most of the size."""
        block_ids, per_block, totals = msgspec.msgpack.decode(data)
        return cls(
            unpack(*block_ids),
            {name: unpack(*packed) for name, packed in per_block.items() if only is None or name in only},
            {name: unpack(*packed) for name, packed in totals.items()},
        )

    def over(self, block_ids: Iterable[int]) -> "Tally":
        """The same results in the order of `block_ids`, with zeros for any that it lacks."""
        wanted = np.fromiter(block_ids, np.int64)
        if np.array_equal(wanted, self.block_ids):
            return self
        _, here, there = np.intersect1d(self.block_ids, wanted, return_indices=True)
        per_block = {
            name: np.zeros((len(wanted), *array.shape[1:]), array.dtype)
            for name, array in self.per_block.items()
        }
        for name, array in self.per_block.items():
            per_block[name][there] = array[here]
        return Tally(wanted, per_block, self.totals)


def add_up(tallies: Iterable[Tally]) -> Tally:
    """Holds only one tally at a time beside the sum, so memory does not grow with the class."""
    row_of: dict[int, int] = {}
    total = Tally()
    last_ids, rows = total.block_ids, np.zeros(0, np.intp)
    for tally in tallies:
        if not np.array_equal(tally.block_ids, last_ids):  # Most readers get the same page
            last_ids = tally.block_ids
            rows = np.array([row_of.setdefault(pk, len(row_of)) for pk in last_ids.tolist()], np.intp)
        for name, array in tally.per_block.items():
            total.per_block[name] = with_room(total.per_block.get(name, array[:0]), len(row_of))
            total.per_block[name][rows] += array
        for name, array in tally.totals.items():
            total.totals[name] = total.totals.get(name, 0) + array
    total.block_ids = np.fromiter(row_of, np.int64)
    total.per_block = {
        name: with_room(array, len(row_of))[: len(row_of)] for name, array in total.per_block.items()
    }
    return total


def with_room(array: Array, rows: int) -> Array:
    """Grows by doubling, so that adding many tallies with blocks of their own stays linear."""
    if rows <= len(array) and array.flags.writeable:
        return array
    return np.concatenate([array, np.zeros((rows, *array.shape[1:]), array.dtype)])
