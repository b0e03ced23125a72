"""What holds for every format: it survives re-saving and storage."""

import csv
import gzip
import io
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from analytics.errors import InputError
from analytics.formats import ColumnMapping, read_all_gaze
from analytics.formats.gaze.companions import gaze_groups
from analytics.gaze import storage
from analytics.gaze.recording import GazeRecording, Samples
from analytics.gaze.storage import load_recording, save_recording

FILES = Path(__file__).parent / "gaze_files"
NAMES = sorted(path.relative_to(FILES).as_posix() for path in FILES.rglob("*.*"))
GROUPS = gaze_groups(NAMES)
RECORDINGS = [Path(name) for name in NAMES if name not in {"words.ias"}.union(*GROUPS.values())]
TABLES = [
    path
    for path in RECORDINGS
    if len(path.parts) == 1 and path.suffix != ".asc" and "pro_sdk" not in path.name
]
MAPPING = ColumnMapping(
    time="time_s",
    x="gaze_x_px",
    y="gaze_y_px",
    participant="subject",
    trial="trial",
    time_unit="s",
    unit="px",
)


def content(recording):
    return json.dumps(asdict(recording), default=np.ndarray.tolist)


def numbers(recordings):
    """Leaves out the names of variables, which follow the header's letter case."""
    return [content(replace(r, trials=tuple(replace(t, variables={}) for t in r.trials))) for r in recordings]


def rows_of(path):
    text = path.read_text()
    return list(csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ","))


def with_decimal_comma(cell):
    return cell.replace(".", ",") if cell.lstrip("-").replace(".", "", 1).isdigit() else cell


@pytest.mark.parametrize("name", TABLES, ids=str)
@pytest.mark.parametrize("way", ["semicolons", "quoted", "workbook"])
def test_a_table_saved_again_reads_the_same(tmp_path, name, way):
    rows, path = [["Reading study"], [], *rows_of(FILES / name), [], []], tmp_path / name
    if way == "workbook":
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    elif way == "semicolons":
        with gzip.open(path, "wt", encoding="utf-16", newline="") as file:
            csv.writer(file, delimiter=";").writerows(map(with_decimal_comma, row) for row in rows)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    assert numbers(read_all_gaze(path, MAPPING)) == numbers(read_all_gaze(FILES / name, MAPPING))


@pytest.mark.parametrize("name", RECORDINGS, ids=str)
def test_a_stored_recording_comes_back_whole(tmp_path, name):
    for recording in read_all_gaze(FILES / name, MAPPING):
        save_recording(recording, tmp_path / "stored")
        assert content(load_recording(tmp_path / "stored")) == content(recording)


def test_a_recording_stored_in_format_1_still_opens():
    recording = load_recording(Path(__file__).parent / "stored_recording_1.npz")
    assert content(recording) == content(read_all_gaze(FILES / "eyelink.asc")[0])


def test_newer_damaged_and_pickled_stores_are_refused(monkeypatch):
    newer, pickled = io.BytesIO(), io.BytesIO()
    with monkeypatch.context() as patch:
        patch.setattr(storage, "VERSION", 99)
        save_recording(GazeRecording("Table", "px"), newer)
    np.savez(pickled, about=np.array([{}]))
    for file, cause in (newer, "newer"), (pickled, "damaged"), (io.BytesIO(b"junk"), "damaged"):
        with pytest.raises(InputError, match=cause):
            load_recording(file)


@pytest.mark.parametrize(
    ("t_ms", "declared_hz", "expected_hz"),
    [
        (np.floor(np.arange(301) / 0.3), None, 300),
        (np.r_[0:100:2, 5000:5100:2], None, 500),
        (np.arange(0, 500, 5), 500, 200),
        (np.floor(np.arange(1200) / 1.2), None, 1200),
        (np.array([]), 250, 250),
    ],
)
def test_the_rate_is_measured(t_ms, declared_hz, expected_hz):
    recording = GazeRecording("Table", "px", Samples(t_ms.astype(float)), declared_rate_hz=declared_hz)
    assert recording.rate_hz == pytest.approx(expected_hz, rel=0.001)
