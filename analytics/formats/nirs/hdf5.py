"""HDF5 that cannot reach outside its own file, nor claim more memory than a recording needs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import h5py
import numpy as np

from analytics.errors import InputError

MAX_ARRAY_BYTES = 2**30
# Deflate's ceiling is 1,032. An array that was declared and never written takes no room at all.
FREE_BYTES, MAX_EXPANSION = 2**24, 1100
BUILT_IN_FILTERS = {*range(h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SCALEOFFSET + 1), h5py.h5z.FILTER_LZF}
REFERS_OUTSIDE = "The file refers to data in other files. Export it as one self-contained file."


@contextmanager
def open_hdf5(source: Path | IO[bytes]) -> Iterator[h5py.File]:
    with _without_plugins(), h5py.File(source, "r") as file:
        inside = (h5py.h5l.TYPE_HARD, h5py.h5l.TYPE_SOFT)
        if file.id.links.visit(lambda _, link: link.type not in inside or None, info=True):
            raise InputError(REFERS_OUTSIDE)
        yield file


@contextmanager
def _without_plugins() -> Iterator[None]:
    """For a filter that it does not know, HDF5 would load every library in these folders."""
    folders = [h5py.h5pl.get(index) for index in range(h5py.h5pl.size())]
    for _ in folders:
        h5py.h5pl.remove(0)
    try:
        yield
    finally:
        for folder in folders:
            h5py.h5pl.append(folder)


def read_array(group: h5py.Group, name: str) -> np.ndarray:
    """A dataset's values, or an empty array if it is absent or empty."""
    key = name.encode()
    # The low-level calls are several times faster, and a SNIRF file has thousands of tiny datasets.
    if not group.id.links.exists(key) or not isinstance(
        found := h5py.h5o.open(group.id, key), h5py.h5d.DatasetID
    ):
        return np.empty(0)
    storage = found.get_create_plist()
    if storage.get_external_count() or storage.get_layout() == h5py.h5d.VIRTUAL:
        raise InputError(REFERS_OUTSIDE)
    if any(storage.get_filter(index)[0] not in BUILT_IN_FILTERS for index in range(storage.get_nfilters())):
        raise InputError("The file is compressed by an HDF5 plugin. Export it with gzip or no compression.")
    shape, dtype = found.shape, found.dtype
    if shape is None or 0 in shape:
        return np.empty(0)
    if math.prod(shape) * max(dtype.itemsize, 8) > MAX_ARRAY_BYTES:
        raise InputError(
            f"“{name}” holds more than {MAX_ARRAY_BYTES >> 30} GB. Export the recording in parts."
        )
    if (size_bytes := math.prod(shape) * dtype.itemsize) > FREE_BYTES and (
        size_bytes > MAX_EXPANSION * found.get_storage_size()
    ):
        raise InputError(f"“{name}” claims more than {MAX_EXPANSION:,} times the data that it holds.")
    values = np.empty(shape, dtype)
    found.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
    return values


def read_texts(group: h5py.Group, name: str) -> list[str]:
    values = read_array(group, name).ravel().tolist()
    return [(v.decode(errors="replace") if isinstance(v, bytes) else str(v)).strip("\0 ") for v in values]


def read_text(group: h5py.Group, name: str) -> str:
    return "".join(read_texts(group, name))  # some writers store a string as its letters
