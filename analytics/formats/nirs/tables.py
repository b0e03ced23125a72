"""Tables of haemoglobin: CSV, Excel, MATLAB matrices and Shimadzu's text export."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.formats.content import read_start
from analytics.formats.grid import MAX_COLUMNS
from analytics.formats.nirs.channels import NO_DISTANCES, guess_micromolar_per_unit, markers_from_pulses
from analytics.formats.nirs.mapping import (
    SECONDS_PER_UNIT,
    UNITS,
    MappingNeeded,
    TableMapping,
    channel_name,
    is_haemoglobin_header,
    propose_mapping,
)
from analytics.formats.nirs.matlab import MATLAB_SIGNATURE, load_matlab
from analytics.formats.numbers import is_number
from analytics.formats.table import Grid, likeliest_header, open_grid, table_at
from analytics.nirs.recording import Marker, NirsRecording

MIN_RATE_HZ = 0.2  # slower than any device, so the times are in another unit


@dataclass(frozen=True)
class Columns:
    format: str
    names: list[str]
    numbers: Callable[[str], np.ndarray]
    texts: Callable[[str], np.ndarray]
    proposal: TableMapping
    # People's codes, where they may be typed in any letter case. Markers "A" and "a" are two.
    codes: Callable[[str], np.ndarray] | None = None


def open_columns(path: Path) -> Columns:
    if read_start(path, 8).startswith(MATLAB_SIGNATURE):
        return _matlab_columns(load_matlab(path.read_bytes()))
    grid = open_grid(path)
    row = next((i for i, cells in enumerate(grid.head) if is_haemoglobin_header(cells)), None)
    if row is not None and grid.head[row][:3] == ["Time(sec)", "Task", "Mark"]:
        return _shimadzu_columns(grid, row)
    row = likeliest_header(grid) if row is None else row
    if all(is_number(cell) or not cell for cell in grid.head[row]):  # a bare matrix
        table = table_at(grid, row - 1, names=[f"column {i + 1}" for i in range(len(grid.head[row]))])
    else:
        table = table_at(grid, row)
    return Columns(
        "table",
        table.columns,
        table.numbers,
        texts=lambda name: table.text(name).to_numpy(),
        proposal=propose_mapping(table.columns),
        codes=lambda name: table.codes(name).to_numpy(),
    )


def read_columns(columns: Columns, given: TableMapping | None) -> list[NirsRecording]:
    mapping = given or columns.proposal
    if problem := mapping.problem(columns.names):
        raise MappingNeeded(problem, columns.names, columns.proposal)
    channels = zip(mapping.hbo, mapping.hbr, strict=True)
    values = np.array([[columns.numbers(hbo), columns.numbers(hbr)] for hbo, hbr in channels])
    if not values.size:
        raise InputError("The table holds no recording: it has no rows.")
    scale, *notes = (UNITS[mapping.unit],) if mapping.unit else guess_micromolar_per_unit(values)
    has_path = "·" in (mapping.unit or "")
    pairs = tuple(map(channel_name, mapping.hbo))
    if len(set(pairs)) < len(pairs) or all(pair.startswith("COLUMN") for pair in pairs):
        pairs = tuple(f"CH{number + 1}" for number in range(len(pairs)))
    everyone = np.full(values.shape[2], "")
    people = (columns.codes or columns.texts)(mapping.participant) if mapping.participant else everyone
    marks = columns.texts(mapping.markers) if mapping.markers else everyone
    times_s = columns.numbers(mapping.time) * SECONDS_PER_UNIT[mapping.time_unit] if mapping.time else None
    recordings = []
    for person in dict.fromkeys(people):
        own = people == person
        time_s = np.arange(own.sum()) / (mapping.rate_hz or 1) if times_s is None else times_s[own]
        recording = NirsRecording(
            format=columns.format,
            measure="haemoglobin_times_path" if has_path else "haemoglobin",
            time_s=time_s,
            values=values[..., own] * scale,
            pairs=pairs,
            distance_mm=np.full(len(pairs), np.nan),
            markers=_markers(marks[own], time_s),
            subject=str(person),
            notes=(NO_DISTANCES,) if has_path else tuple(map(str, notes)),
        )
        if given is None and recording.rate_hz < MIN_RATE_HZ:
            raise MappingNeeded(
                "The times are too far apart for seconds. Say their unit.", columns.names, mapping
            )
        recordings.append(recording)
    return recordings


def _markers(cells: np.ndarray, time_s: np.ndarray) -> tuple[Marker, ...]:
    spellings, spelling_of_cell = np.unique(cells.astype(str), return_inverse=True)
    names = np.array([re.sub(r"^0*(\d+)(?:[.,]0*)?$", r"\1", spelling) for spelling in spellings])
    found = [
        marker
        for name in set(names.tolist())
        if name.lower() not in ("", "0", "0z", "nan", "na", "n/a")
        for marker in markers_from_pulses(name, (names == name)[spelling_of_cell], time_s)
    ]
    return tuple(sorted(found, key=lambda marker: marker.onset_s))


def _shimadzu_columns(grid: Grid, row: int) -> Columns:
    """Above the header are each column's channel number and, above those, each channel's optodes."""
    optodes = re.findall(r"\((\d+),(\d+)\)", ",".join(grid.head[max(row - 2, 0)]))
    names = list(grid.head[row])
    for index, cell in enumerate(grid.head[row - 1][: len(names)]):
        if match := re.fullmatch(r"ch-? *(\d+)", cell):
            number = int(match[1])
            channel = "S{}_D{}".format(*optodes[number - 1]) if number <= len(optodes) else f"CH{number}"
            names[index] = f"{channel} {names[index]}"
    table = table_at(grid, row, names=names)

    def texts(name: str) -> np.ndarray:
        """A mark is named by the task that it starts, if it starts one."""
        cells = table.text(name).to_numpy()
        if name != "Mark":
            return cells
        tasks = table.text("Task").to_numpy()
        return np.where(cells == "1", np.where(table.numbers("Task") > 0, tasks, "mark"), "")

    proposal = replace(propose_mapping(table.columns), unit="mM·cm")
    return Columns("shimadzu", table.columns, table.numbers, texts, proposal)


def _matlab_columns(variables: dict[str, Any]) -> Columns:
    """Every vector, and every column of a matrix, that has as many samples as the largest."""
    arrays = dict(_numeric_arrays(variables, ""))
    samples = max(max(arrays.values(), key=np.size, default=np.empty(0)).shape, default=0)
    if samples < 2:
        raise InputError(
            "The MATLAB file holds no matrix of numbers. Save a table with writetable, or as plain matrices."
        )
    found: dict[str, np.ndarray] = {}
    for name, array in arrays.items():
        if samples in array.shape:
            by_sample = np.moveaxis(array, array.shape.index(samples), -1)
            if len(found) + array.size // samples > MAX_COLUMNS:
                raise InputError(f"The MATLAB file has more than {MAX_COLUMNS:,} columns.")
            for index in np.ndindex(by_sample.shape[:-1]):
                found[" ".join([name, *(str(i + 1) for i in index)])] = by_sample[index].astype(float)
    proposal = propose_mapping(list(found))
    if rates := [
        array for name, array in arrays.items() if name.lower() in ("fs", "srate") and not array.ndim
    ]:
        proposal = replace(proposal, rate_hz=float(rates[0]))
    return Columns(
        "matlab", list(found), found.__getitem__, lambda name: np.char.mod("%g", found[name]), proposal
    )


def _numeric_arrays(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            # The fields of a file's only struct need no prefix.
            yield from _numeric_arrays(value, prefix if len(variables) == 1 else f"{prefix}{name}.")
        elif isinstance(value, np.ndarray | int | float) and np.asarray(value).dtype.kind in "biuf":
            yield prefix + name, np.asarray(value)
