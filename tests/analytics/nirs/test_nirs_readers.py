import io
import json
import shutil
import zipfile

import h5py
import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from analytics.errors import InputError
from analytics.formats.nirs import (
    MappingNeeded,
    TableMapping,
    describe_nirs,
    is_nirs,
    nirx_groups,
    read_nirs,
    read_nirs_recordings,
)
from analytics.nirs import Marker, haemoglobin
from analytics.nirs.storage import load_recording, save_recording
from benchmarks.nirs.readers import expectations, mismatches

TIME_S = np.arange(40) / 10
LIGHT = 1 + np.random.default_rng(0).random((40, 4)).round(6) / 10  # S1_D1 and S1_D2 at 760, then at 850
SOURCES_MM, DETECTORS_MM = np.array([[0.0, 0, 0]]), np.array([[30.0, 0, 0], [0, 40, 0]])
LISTED = [(1, 1, 1), (1, 2, 1), (1, 1, 2), (1, 2, 2)]


def snirf(path, changes=(), root="nirs"):
    """Writes a small SNIRF file. A change to None removes everything under that name."""
    fields = {
        "metaDataTags/LengthUnit": "mm",
        "metaDataTags/TimeUnit": "s",
        "metaDataTags/SubjectID": "P07",
        "probe/wavelengths": [760.0, 850.0],
        "probe/sourcePos3D": SOURCES_MM,
        "probe/detectorPos3D": DETECTORS_MM,
        "data1/time": TIME_S,
        "data1/dataTimeSeries": LIGHT,
        "stim1/name": "5",
        "stim1/data": [[1.2, 0, 1]],
    }
    for number, row in enumerate(LISTED, 1):
        names = ["sourceIndex", "detectorIndex", "wavelengthIndex", "dataType"]
        fields |= {f"data1/measurementList{number}/{n}": v for n, v in zip(names, [*row, 1], strict=True)}
    for name, value in dict(changes).items():
        fields = {key: old for key, old in fields.items() if not key.startswith(name)}
        fields |= {} if value is None else {name: value}
    with h5py.File(path, "a") as file:
        for name, value in fields.items():
            file[f"{root}/{name}"] = value
    return path


def processed(labels, unit=None):
    changes = {}
    for number, label in enumerate(labels, 1):
        fields = {"dataTypeLabel": label, "dataUnit": unit}
        changes[f"data1/measurementList{number}/dataType"] = 99999
        changes |= {f"data1/measurementList{number}/{name}": value for name, value in fields.items()}
    return changes


def homer_variables(scale=1, unit="mm"):
    marks = np.zeros((40, 2))
    marks[12, 0], marks[20, 1] = 1, -1
    probe = {
        "Lambda": [760, 850],
        "SrcPos": SOURCES_MM * scale,
        "DetPos": DETECTORS_MM * scale,
        "MeasList": [(source, detector, 1, wavelength) for source, detector, wavelength in LISTED],
    }
    names = np.array(["5", "rejected"], dtype=object)
    return {"d": LIGHT, "t": TIME_S, "s": marks, "CondNames": names, "SD": probe | {"SpatialUnit": unit}}


def nirx(folder, aurora=False, trigger="2021-10-01T17:27:20.809628;12;5", stem="run_001"):
    folder.mkdir(exist_ok=True)
    montage = {"index_c": [[1, 1], [1, 2]], "coords_s3": SOURCES_MM / 10, "coords_d3": DETECTORS_MM / 10}
    savemat(folder / f"{stem}_probeInfo.mat", {"probeInfo": {"probes": montage}})
    for number, light in enumerate([LIGHT[:, :2], LIGHT[:, 2:]], 1):
        # NIRStar also records the pairs that the montage does not use.
        np.savetxt(folder / f"{stem}.wl{number}", light if aurora else np.c_[light, np.zeros(40)], "%.6f")
    if aurora:
        header = "[GeneralInfo]\nSampling rate=10.0\n[DataStructure]\nChannel indices=\n0-0, 0-1\n"
        (folder / f"{stem}_config.hdr").write_text(header)
        (folder / f"{stem}.tri").write_text(trigger + "\n")
    else:
        header = 'NIRStar="14.2"\nWavelengths="760\t850"\nSamplingRate=10.0\nS-D-Key="1-1:1,1-2:2,1-3:3,"\n'
        (folder / f"{stem}.hdr").write_text(header, newline="\r\n")
        (folder / f"{stem}.evt").write_text("12\t1\t0\t1\t0\t0\t0\t0\t0\n")
    return folder


def assert_is_the_fixture(path):
    assert is_nirs(path)
    recording = read_nirs(path)
    assert recording.pairs == ("S1_D1", "S1_D2")
    assert recording.rate_hz == pytest.approx(10)
    assert recording.distance_mm == pytest.approx([30, 40])
    assert recording.values == pytest.approx(LIGHT.T[[[0, 2], [1, 3]]])
    assert [(marker.name, marker.onset_s) for marker in recording.markers] == [("5", pytest.approx(1.2))]
    return recording


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"data1/time": [0, 0.1]},
        {"data1/time": TIME_S * 1000, "metaDataTags/TimeUnit": "ms"},
        {"data1/time": TIME_S * 1000, "metaDataTags/TimeUnit": "ms", "stim1/data": [[1200, 0, 1]]},
        {"data1/dataTimeSeries": LIGHT.T, "stim1/data": [1.2, 0, 1], "probe/sourcePos3D": [0, 0, 0]},
        {"data1/dataTimeSeries": LIGHT - 1, "data1/dataOffset": [1, 1, 1, 1]},
        {"metaDataTags": None, "stim2/name": "unused", "probe/landmarkPos3D": [[np.nan]]},
        {"metaDataTags/LengthUnit": "m", "probe/detectorPos3D": DETECTORS_MM / 1000},
        {"probe/detectorPos3D": DETECTORS_MM / 10},
        {"metaDataTags/LengthUnit": "cm"},
        {
            "probe/detectorPos3D": np.zeros((2, 3)),
            "probe/sourcePos2D": SOURCES_MM[:, :2],
            "probe/detectorPos2D": DETECTORS_MM[:, :2],
        },
        {
            "data1/measurementList": None,
            "data1/measurementLists/sourceIndex": [1, 1, 1, 1],
            "data1/measurementLists/detectorIndex": [1, 2, 1, 2],
            "data1/measurementLists/wavelengthIndex": [1, 1, 2, 2],
            "data1/measurementLists/dataType": [1, 1, 1, 1],
        },
    ],
)
def test_snirf_reads_the_same_however_it_is_spelled(tmp_path, changes):
    assert_is_the_fixture(snirf(tmp_path / "no-suffix", changes))


@pytest.mark.parametrize(
    ("unit", "scale"), [("uM", 1), ("mol/L", 1e-6), ("mmol/L", 1e-3), (None, 1e-6), (None, 1)]
)
def test_haemoglobin_in_snirf_is_scaled_but_not_converted_again(tmp_path, unit, scale):
    changes = processed(["HbO", "HbO", "HbR", "HbR"], unit) | {"data1/dataTimeSeries": LIGHT * scale}
    converted = haemoglobin(read_nirs(snirf(tmp_path / "a", changes)), ppf=3)
    assert converted["S1_D2 hbr"] == pytest.approx(LIGHT[:, 3])
    assert converted["S1_D2 hbt"] == pytest.approx(LIGHT[:, 1] + LIGHT[:, 3])


def test_optical_density_gives_the_haemoglobin_of_its_intensity(tmp_path):
    density = processed(["dOD"] * 4) | {"data1/dataTimeSeries": -np.log(LIGHT / LIGHT.mean(axis=0))}
    one, other = (haemoglobin(read_nirs(snirf(tmp_path / n, c))) for n, c in [("a", {}), ("b", density)])
    assert one.micromolar == pytest.approx(other.micromolar)


def test_a_snirf_file_of_two_people_gives_both(tmp_path):
    path = snirf(snirf(tmp_path / "a", root="nirs1"), {"metaDataTags/SubjectID": "P08"}, root="nirs2")
    assert [recording.subject for recording in read_nirs_recordings(path)] == ["P07", "P08"]
    with pytest.raises(InputError, match="2 recordings"):
        read_nirs(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data1/dataTimeSeries": None}, "holds no recording"),
        ({"data1/time": TIME_S[:30]}, "40 samples but 30 times"),
        ({"data1/time": TIME_S[::-1]}, "runs backwards"),
        ({"data1/measurementList4": None}, "4 series but describes 3"),
        ({"probe/wavelengths": [760.0]}, "no wavelength"),
        (processed(["HRF mua"] * 4), "no light intensity"),
    ],
)
def test_unusable_snirf_is_refused_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        read_nirs(snirf(tmp_path / "a", changes))


@pytest.mark.parametrize(
    ("scale", "unit", "notes"), [(1, "mm", 0), (0.1, "cm", 0), (0.1, "mm", 1), (0.1, "", 1)]
)
def test_homer_lengths_are_read_in_the_unit_that_fits_a_head(tmp_path, scale, unit, notes):
    savemat(tmp_path / "a.nirs", homer_variables(scale, unit), do_compression=True)
    assert len(assert_is_the_fixture(tmp_path / "a.nirs").notes) == notes


def test_homer_saved_as_matlab_7_3(tmp_path):
    variables, path = homer_variables(), tmp_path / "a.nirs"
    with h5py.File(path, "w", userblock_size=512) as file:

        def store(name, value):
            is_text = isinstance(value, str)
            file[name] = np.atleast_2d(list(map(ord, value)) if is_text else value).T
            file[name].attrs["MATLAB_class"] = np.bytes_("char" if is_text else "double")
            return file[name].ref

        for name in "dts":
            store(name, variables[name])
        for name, value in variables["SD"].items():
            store(f"SD/{name}", value)
        cells = [store(f"#refs#/{name}", name) for name in variables["CondNames"]]
        file.create_dataset("CondNames", data=cells, dtype=h5py.ref_dtype)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert_is_the_fixture(path)


@pytest.mark.parametrize(
    "options", [{}, {"aurora": True}, {"aurora": True, "trigger": "2022-05-23T17:28:12.820157;12;4;4;5;420"}]
)
def test_nirx_reads_as_a_folder_a_file_in_it_or_a_zip(tmp_path, options):
    folder = nirx(tmp_path / "P01", **options)
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "P01")
    with zipfile.ZipFile(archive, "a") as file:
        file.writestr("__MACOSX/P01/._run_001.wl1", "junk")
    for path in [folder, *folder.iterdir(), archive]:
        assert_is_the_fixture(path)


def test_nirx_montage_as_json(tmp_path):
    folder = nirx(tmp_path / "a", aurora=True)
    (folder / "run_001_probeInfo.mat").unlink()
    montage = {
        "index_c": [[1, 1], [1, 2]],
        "coords_s3": SOURCES_MM.tolist(),
        "coords_d3": DETECTORS_MM.tolist(),
    }
    (folder / "run_001_probeInfo.json").write_text(json.dumps({"probeInfo": {"probes": montage}}))
    assert_is_the_fixture(folder)


def test_nirx_keeps_saturated_values_and_flags_them(tmp_path):
    folder = nirx(tmp_path / "a", aurora=True)
    shutil.copy(folder / "run_001.wl1", folder / "run_001.nosatflags_wl1")
    flagged = LIGHT[:, :2].copy()
    flagged[7, 1] = np.nan
    np.savetxt(folder / "run_001.wl1", flagged)
    assert np.argwhere(assert_is_the_fixture(folder).saturated).tolist() == [[1, 7]]


def test_nirx_names_a_missing_file_and_leaves_strangers_alone(tmp_path):
    folder = nirx(tmp_path / "a")
    (folder / "gaze.csv").write_text("time,x,y\n0,1,2\n")
    assert not is_nirs(folder / "gaze.csv")
    assert not is_nirs(tmp_path / "absent")
    (folder / "run_001.wl2").unlink()
    with pytest.raises(InputError, match=r"lacks its \.wl2 file"):
        read_nirs(folder)


def test_files_are_grouped_by_nirx_recording():
    names = [
        "d/a_1.wl1",
        "d/a_1.hdr",
        "d/a_10.wl1",
        "d/a_10.snirf",
        "d/cap_probeInfo.mat",
        "d/b.snirf",
        "x.hdr",
    ]
    assert nirx_groups(names) == {
        "d/a_1": ["d/a_1.wl1", "d/a_1.hdr", "d/cap_probeInfo.mat"],
        "d/a_10": ["d/a_10.wl1", "d/a_10.snirf", "d/cap_probeInfo.mat"],
    }


HEADER = ["Time (ms)", "s1-d1 HbO (µM)", "s1-d2 HbO (µM)", "s1-d1 HbR (µM)", "s1-d2 HbR (µM)", "Marker"]
ROWS = np.c_[TIME_S * 1000, LIGHT, 5 * (np.arange(40) == 12)].round(6)


@pytest.mark.parametrize("way", ["csv", "european", "excel"])
def test_tables_with_telling_names_need_no_mapping(tmp_path, way):
    path, rows = tmp_path / "table", [HEADER, *ROWS.tolist()]
    text = "\n".join(";".join(map(str, row)) for row in rows)
    if way == "excel":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    elif way == "european":
        path.write_text("HbO and HbR of one reader\n\n" + text.replace(".", ","), "utf-16")
    else:
        path.write_text(text.replace(";", ","))
    assert is_nirs(path)
    recording = read_nirs(path)
    assert (recording.rate_hz, recording.notes) == (pytest.approx(10), ())
    assert recording.markers == (Marker("5", 1.2),)
    assert haemoglobin(recording)["S1_D2 hbr"] == pytest.approx(LIGHT[:, 3])


def test_a_bare_matrix_asks_for_a_mapping_and_follows_it(tmp_path):
    np.savetxt(tmp_path / "a.csv", LIGHT, delimiter=",")
    with pytest.raises(MappingNeeded) as asked:
        read_nirs(tmp_path / "a.csv")
    names = asked.value.columns
    recording = read_nirs(tmp_path / "a.csv", TableMapping(names[:2], names[2:], "mM", rate_hz=10))
    assert haemoglobin(recording)["CH2 hbo"] == pytest.approx(LIGHT[:, 1] * 1000)


def test_matlab_matrices_are_columns(tmp_path):
    fields = {"oxyHb": LIGHT[:, :2] * 1e-6, "deoxyHb": LIGHT[:, 2:].T * 1e-6, "fs": 10, "note": "x"}
    savemat(tmp_path / "a.mat", {"nirs": fields})
    recording = read_nirs(tmp_path / "a.mat")
    assert recording.rate_hz == pytest.approx(10)
    assert haemoglobin(recording)["CH2 hbr"] == pytest.approx(LIGHT[:, 3])


SHIMADZU = "\n".join(
    [
        " [File Information]\t\t [Data Line]\t5",
        "(3,4)",
        " \t \t \t \tch- 1\tch- 1\tch- 1",
        "Time(sec)\tTask\tMark\tCount\toxyHb\tdeoxyHb\ttotalHb",
        "0.0\t00\t0Z\t0\t0\t0\t0",
        "0.1\t02\t1\t1\t0.018\t0\t0.018",
    ]
)


def test_shimadzu_text_has_the_path_divided_out(tmp_path):
    (tmp_path / "a.txt").write_text(SHIMADZU)
    recording = read_nirs(tmp_path / "a.txt")
    assert recording.markers == (Marker("2", 0.1),)
    assert haemoglobin(recording, ppf=6, unknown_distance_mm=30)["S3_D4 hbo"] == pytest.approx([0, 1])


def test_a_stored_recording_comes_back_whole(tmp_path):
    recording, file = read_nirs(snirf(tmp_path / "a")), io.BytesIO()
    save_recording(recording, file)
    file.seek(0)
    loaded = load_recording(file)
    np.testing.assert_equal(vars(loaded), vars(recording))
    assert json.loads(json.dumps(describe_nirs(loaded)))["distance_mm"] == [30, 40]


@pytest.fixture(scope="module")
def whole_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    savemat(folder / "a.nirs", homer_variables(), do_compression=True)
    shutil.make_archive(folder / "a", "zip", nirx(folder / "nirx"))
    return [snirf(folder / "a.snirf"), folder / "a.nirs", folder / "a.zip"]


@given(which=st.integers(0, 2), share=st.floats(0, 0.9))
def test_a_file_cut_short_is_refused_in_one_line(whole_files, which, share):
    data, path = whole_files[which].read_bytes(), whole_files[which].with_name("cut")
    path.write_bytes(data[: int(len(data) * share)])
    with pytest.raises(InputError, match=r"\A.+\Z"):
        read_nirs(path)


def test_real_recordings_match_their_facts(real_data):
    facts = expectations(real_data / "nirs")
    assert len(facts) > 15
    found = {name: mismatches(real_data / "nirs" / name, fact) for name, fact in facts.items()}
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


def test_markers_differ_by_letter_case_and_people_do_not(tmp_path):
    rows = (f"{'Pp'[i % 2]}1,{i / 10},0.{i},0.1,{mark.strip()}" for i, mark in enumerate(" A  a  A "))
    (path := tmp_path / "a.csv").write_text("\n".join(["participant,time,HbO (uM),HbR (uM),marker", *rows]))
    recording = read_nirs(path)
    assert (len(recording.time_s), [marker.name for marker in recording.markers]) == (9, ["A", "a", "A"])
