"""The variables of a MATLAB file, as arrays, strings, lists and dicts."""

import io
import math
import struct
import zlib
from typing import Any

import numpy as np

from analytics.errors import InputError

MATLAB_SIGNATURE = b"MATLAB "
MAX_UNPACKED_BYTES = 2**30
MAX_NESTING = 8
HEADER_BYTES, TAG_BYTES = 128, 8
# Types of element, and classes of array, as the MAT-file format numbers them.
ARRAY, COMPRESSED = 14, 15
PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CLASSES = range(1, 18)
SHAPELESS_CLASSES = {5, 17}  # Sparse and opaque: their room says nothing of their shape
# Flags, shape, name and values. Sparse arrays add two indices, and complex ones an imaginary part.
PARTS_OF_CLASS = dict.fromkeys(range(4, 16), 4) | {5: 6}
COMPLEX_FLAG = 0x800
DAMAGED = "The MATLAB file is damaged or cut short."


def load_matlab(data: bytes) -> dict[str, Any]:
    if data.startswith(MATLAB_SIGNATURE + b"7.3"):
        from analytics.formats.nirs.hdf5 import open_hdf5

        with open_hdf5(io.BytesIO(data)) as file:
            return _from_group(file, 0, set())
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        variables = loadmat(io.BytesIO(_unpacked(data)), simplify_cells=True)
    except (MatReadError, zlib.error, struct.error) as error:
        raise InputError(DAMAGED) from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _unpacked(data: bytes) -> bytes:
    """The file with its variables unpacked and checked. SciPy believes every size and type that it reads."""
    order = "<" if data[HEADER_BYTES - 2 : HEADER_BYTES] == b"IM" else ">"
    parts, offset, left_bytes = [data[:HEADER_BYTES]], HEADER_BYTES, MAX_UNPACKED_BYTES
    while offset + TAG_BYTES <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, offset)
        variable = data[offset : (offset := offset + TAG_BYTES + size)]
        if kind == COMPRESSED:
            packed = variable[TAG_BYTES:]
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(packed, TAG_BYTES))
            if (left_bytes := left_bytes - size) < 0:
                raise InputError("The MATLAB file unpacks to more than 1 GB. Export the recording in parts.")
            variable = zlib.decompressobj().decompress(packed, TAG_BYTES + size)
        _check_elements(variable, order)
        parts.append(variable)
    return b"".join(parts)


def _check_elements(variable: bytes, order: str) -> None:
    """An array's parts follow its tag, so one pass meets every level."""
    offset = owed_parts = 0
    while offset + TAG_BYTES <= len(variable):
        kind, size = struct.unpack_from(f"{order}II", variable, offset)
        offset += TAG_BYTES
        if kind >> 16:  # Up to four bytes lie within the tag
            kind, size = kind & 0xFFFF, 0
        if kind == ARRAY and owed_parts:  # SciPy would read this array as numbers, and crash
            raise InputError(DAMAGED)
        owed_parts = max(owed_parts - 1, 0)
        if kind == ARRAY and size:
            flags, _, _, shape_bytes = struct.unpack_from(f"{order}4I", variable, offset + TAG_BYTES)
            if flags & 0xFF not in CLASSES:
                raise InputError(DAMAGED)
            if parts := PARTS_OF_CLASS.get(flags & 0xFF):
                owed_parts = parts + bool(flags & COMPLEX_FLAG)
            if flags & 0xFF not in SHAPELESS_CLASSES:
                shape = struct.unpack_from(f"{order}{min(shape_bytes // 4, 32)}I", variable, offset + 24)
                if math.prod(shape) > len(variable):
                    raise InputError(DAMAGED)
        elif kind != ARRAY and (kind not in PLAIN_TYPES or offset + size > len(variable)):
            raise InputError(DAMAGED)
        else:
            offset += size + -size % TAG_BYTES
    if owed_parts:
        raise InputError(DAMAGED)


def _from_group(group: Any, depth: int, seen: set[Any]) -> dict[str, Any]:
    """Version 7.3 is HDF5, with structs as groups and every array transposed."""
    import h5py

    from analytics.formats.nirs.hdf5 import read_array

    if depth > MAX_NESTING:
        raise InputError(f"The MATLAB file nests structs more than {MAX_NESTING} deep.")
    if group.id in seen:  # Links could make a few structs stand for billions
        raise InputError(DAMAGED)
    seen.add(group.id)

    def value(parent: Any, name: str, in_cell: bool = False) -> Any:
        node = parent[name]
        if isinstance(node, h5py.Group):
            return _from_group(node, depth + 1, seen)
        array = np.empty(0) if node.attrs.get("MATLAB_empty") else read_array(parent, name).T
        if node.attrs.get("MATLAB_class") == b"char":
            return "".join(chr(int(code)) for code in array.ravel())
        if array.dtype == object:
            return [] if in_cell else [value(node.file, node.file[cell].name, True) for cell in array.ravel()]
        return array.squeeze()

    return {name: value(group, name) for name in group if not name.startswith("#")}
