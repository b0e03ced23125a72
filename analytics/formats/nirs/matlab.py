"""The variables of a MATLAB file, as arrays, strings, lists and dicts."""

import io
import struct
import zlib
from typing import Any

import numpy as np

from analytics.errors import InputError

MATLAB_SIGNATURE = b"MATLAB "
MAX_UNPACKED_BYTES = 2**30
MAX_NESTING = 8
HEADER_BYTES, COMPRESSED_TAG = 128, 15


def load_matlab(data: bytes) -> dict[str, Any]:
    if data.startswith(MATLAB_SIGNATURE + b"7.3"):
        from analytics.formats.nirs.hdf5 import open_hdf5

        with open_hdf5(io.BytesIO(data)) as file:
            return _from_group(file, 0)
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        if _unpacked_bytes(data) > MAX_UNPACKED_BYTES:
            raise InputError("The MATLAB file unpacks to more than 1 GB. Export the recording in parts.")
        variables = loadmat(io.BytesIO(data), simplify_cells=True)
    except (MatReadError, zlib.error, struct.error) as error:
        raise InputError("The MATLAB file is damaged or cut short.") from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _unpacked_bytes(data: bytes) -> int:
    """As the variables declare it, before any is unpacked."""
    tag = struct.Struct("<II" if data[HEADER_BYTES - 2 : HEADER_BYTES] == b"IM" else ">II")
    offset, total = HEADER_BYTES, 0
    while offset + tag.size <= len(data):
        kind, size = tag.unpack_from(data, offset)
        offset += tag.size
        if kind == COMPRESSED_TAG:
            total += tag.unpack(zlib.decompressobj().decompress(data[offset : offset + 4096], tag.size))[1]
        offset += size
    return total


def _from_group(group: Any, depth: int) -> dict[str, Any]:
    """Version 7.3 is HDF5, with structs as groups and every array transposed."""
    import h5py

    from analytics.formats.nirs.hdf5 import read_array

    if depth > MAX_NESTING:
        raise InputError(f"The MATLAB file nests structs more than {MAX_NESTING} deep.")

    def value(parent: Any, name: str, in_cell: bool = False) -> Any:
        node = parent[name]
        if isinstance(node, h5py.Group):
            return _from_group(node, depth + 1)
        array = np.empty(0) if node.attrs.get("MATLAB_empty") else read_array(parent, name).T
        if node.attrs.get("MATLAB_class") == b"char":
            return "".join(chr(int(code)) for code in array.ravel())
        if array.dtype == object:
            return [] if in_cell else [value(node.file, node.file[cell].name, True) for cell in array.ravel()]
        return array.squeeze()

    return {name: value(group, name) for name in group if not name.startswith("#")}
