"""HDF5 that cannot reach outside its own file, nor claim more memory than a recording needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import h5py
import numpy as np

from analytics.errors import InputError

MAX_ARRAY_BYTES = 2**30
REFERS_OUTSIDE = "The file refers to data in other files. Export it as one self-contained file."


@contextmanager
def open_hdf5(source: Path | IO[bytes]) -> Iterator[h5py.File]:
    with h5py.File(source, "r") as file:
        inside = (h5py.h5l.TYPE_HARD, h5py.h5l.TYPE_SOFT)
        if file.id.links.visit(lambda _, link: link.type not in inside or None, info=True):
            raise InputError(REFERS_OUTSIDE)
        yield file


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
    shape, dtype = found.shape, found.dtype
    if shape is None or 0 in shape:
        return np.empty(0)
    if np.prod(shape, dtype=float) * max(dtype.itemsize, 8) > MAX_ARRAY_BYTES:
        raise InputError(
            f"“{name}” holds more than {MAX_ARRAY_BYTES >> 30} GB. Export the recording in parts."
        )
    values = np.empty(shape, dtype)
    found.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
    return values


def read_texts(group: h5py.Group, name: str) -> list[str]:
    values = read_array(group, name).ravel().tolist()
    return [(v.decode(errors="replace") if isinstance(v, bytes) else str(v)).strip("\0 ") for v in values]


def read_text(group: h5py.Group, name: str) -> str:
    return "".join(read_texts(group, name))  # some writers store a string as its letters
