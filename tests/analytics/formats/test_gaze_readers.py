"""Each reader against a small invented file in its vendor's layout, and against the real files."""

import gzip
import shutil
from pathlib import Path

import pytest
from numpy import nan
from numpy.testing import assert_allclose

from analytics.errors import InputError
from analytics.formats import describe, read_all_gaze, read_gaze
from analytics.formats.gaze.companions import gaze_groups
from analytics.gaze.recording import Message, Screen
from benchmarks.gaze.facts import differences, vendor_facts

FILES = Path(__file__).parent / "gaze_files"
BIDS = FILES / "bids/sub-07/beh/sub-07_task-read_recording-eye1_physio.tsv"


def stimuli(recording):
    return [trial.stimulus for trial in recording.trials]


def per_trial(recording, part):
    return [len(getattr(recording.during(trial), part)) for trial in recording.trials]


def test_real_files_match_their_facts(real_data):
    facts = vendor_facts(real_data / "gaze")
    assert facts
    assert {path.name: wrong for path, own in facts.items() if (wrong := differences(path, own))} == {}


def test_a_wrong_fact_is_noticed():
    assert differences(FILES / "eyelink.asc", {"samples": 5, "new": 1}).keys() == {"samples", "new"}


def test_data_viewer_trials_follow_each_other_though_their_clocks_restart():
    anna, ben = read_all_gaze(FILES / "data_viewer.txt")
    assert (anna.participant, ben.participant, anna.eyes, ben.eyes) == ("anna", "ben", ("right",), ("left",))
    assert stimuli(anna) == ["tale.png", "sea.png"]
    assert per_trial(anna, "fixations") == [3, 1]
    assert per_trial(anna, "saccades") == [2, 0]
    assert per_trial(anna, "blinks") == [1, 0]
    assert anna.fixations.area_label.tolist() == ["Once", ".", "", "Tides"]
    assert_allclose(anna.fixations.area_right, [140, 200, nan, 150])
    assert anna.saccades.direction.tolist() == ["right", "left"]
    assert_allclose(anna.saccades.start_ms, [210, 420])


def test_a_report_without_times_or_positions_says_so(tmp_path):
    path = tmp_path / "report"
    path.write_text(
        "CURRENT_FIX_DURATION\tPREVIOUS_SAC_AMPLITUDE\tPREVIOUS_SAC_DURATION\n200\t.\t.\n100\t2,5\t30\n"
    )
    recording = read_gaze(path)
    assert not recording.has_event_times
    assert recording.channels == {"fixations", "saccades"}
    assert_allclose([*recording.fixations.start_ms, *recording.saccades.start_ms], [0, 230, 200])


def test_read_gaze_will_not_choose_among_people():
    with pytest.raises(InputError, match="2 people, among them anna, ben"):
        read_gaze(FILES / "data_viewer.txt")
    assert describe(FILES / "data_viewer.txt")["fixations"] == 5


def test_tobii_studio_2_puts_fixations_on_the_screen():
    recording = read_gaze(FILES / "tobii_studio_2.tsv")
    assert (recording.participant, recording.rate_hz) == ("anna", 50)
    assert recording.screen == Screen(1280, 1024, distance_mm=600.5)
    assert_allclose(recording.samples.eyes["left"].x, [100.5, nan, 100.5, 300.5])
    assert_allclose(recording.samples.eyes["right"].pupil, 3.7)
    assert_allclose([recording.fixations.x, recording.fixations.duration_ms], [[101, 301], [60, 20]])
    assert stimuli(recording) == ["tale.png", "sea.png"]
    assert recording.messages == (Message(0, "ImageStart tale.png"),)


def test_tobii_studio_fixation_list():
    recording = read_gaze(FILES / "tobii_studio_fixations.tsv")
    assert (recording.participant, recording.screen, len(recording.samples)) == (
        "anna",
        Screen(1280, 1024),
        0,
    )
    assert_allclose([recording.fixations.start_ms, recording.fixations.x], [[0, 230], [101, 301]])


def test_tobii_studio_3_without_media_positions_places_fixations_by_their_samples():
    recording = read_gaze(FILES / "tobii_studio_3.tsv")
    assert (recording.format, len(recording.samples), recording.rate_hz) == ("Tobii Studio", 4, 100)
    assert_allclose(recording.fixations.x, [101.5, 301])
    assert_allclose(recording.saccades.amplitude_deg, [5.5])


@pytest.mark.parametrize("units", [True, False])
def test_pro_lab_keeps_only_tracker_rows_and_joins_a_persons_recordings(tmp_path, units):
    text = (FILES / "tobii_pro_lab.tsv").read_text()
    for unit in () if units else (" [μs]", " [DACS px]", " [px]", " [mm]", " [ms]"):
        text = text.replace(unit, "")
    (tmp_path / "export").write_text(text.replace(".", ","))
    anna, ben = read_all_gaze(tmp_path / "export")
    assert (anna.format, anna.rate_hz, anna.accuracy_deg) == ("Tobii Pro Lab", 100, 0.45)
    assert anna.screen == Screen(1920, 1080)
    assert stimuli(anna) == ["tale", "sea"]
    assert (per_trial(anna, "samples"), per_trial(ben, "samples")) == ([3, 1], [2])
    assert_allclose(anna.samples.eyes["left"].pupil, [3.5, nan, 3.5, 3.5])
    assert_allclose([anna.fixations.x, anna.fixations.duration_ms], [[101, 301], [20, 10]])
    assert per_trial(anna, "saccades") == [1, 0]


@pytest.mark.parametrize("name", ["tobii_sdk.tsv", "tobii_pro_sdk.csv"])
def test_tobii_sdk_tables(name):
    recording = read_gaze(FILES / name)
    assert (recording.unit, recording.rate_hz, recording.fixations) == ("screen", 250, None)
    assert_allclose(recording.samples.eyes["left"].x, [0.25, nan, 0.75])
    assert_allclose(recording.samples.eyes["right"].x, [0.26, 0.26, 0.76])


def test_gazepoint_gives_the_same_fixations_from_either_export():
    everything, summary = (read_gaze(FILES / f"anna_{kind}.csv") for kind in ("all_gaze", "fixations"))
    for recording in everything, summary:
        assert (recording.participant, stimuli(recording)) == ("anna", ["tale", "sea"])
        assert per_trial(recording, "fixations") == [1, 1]
        assert_allclose([recording.fixations.x, recording.fixations.duration_ms], [[0.26, 0.75], [20, 20]])
    assert len(summary.samples) == 0
    assert_allclose(everything.samples.eyes["combined"].pupil, [3.6, 3.6, nan, 3.5, 3.6])
    assert_allclose(everything.blinks.duration_ms, [20])


@pytest.mark.parametrize("name", ["anna/exports/000/gaze_positions.csv", "pupil_core_old.csv"])
def test_pupil_core_drops_unsure_samples_and_turns_y_downward(name):
    recording = read_gaze(FILES / name)
    assert (recording.unit, round(recording.rate_hz)) == ("scene", 200)
    assert_allclose(recording.samples.eyes["combined"].y, [0.25, nan, 0.25])


def test_pupil_core_finds_the_exports_beside_it():
    recording = read_gaze(FILES / "anna/exports/000/gaze_positions.csv")
    assert recording.participant == "anna"
    assert_allclose([recording.fixations.duration_ms, recording.blinks.duration_ms], [[120.5], [125]])
    assert_allclose(recording.samples.eyes["combined"].pupil, [3.6, nan, 3.6])


@pytest.mark.parametrize(("name", "eye"), [("smi_samples.txt", "left"), ("smi_raw_data.txt", "right")])
def test_smi_samples_and_their_labels(name, eye):
    recording = read_gaze(FILES / name)
    assert (recording.participant, recording.rate_hz, stimuli(recording)[0]) == ("anna", 250, "tale.png")
    assert_allclose(recording.samples.eyes[eye].x[:3], [100.5, 101.5, nan])
    assert_allclose([recording.fixations.x, recording.fixations.duration_ms], [[101], [8]])
    assert len(recording.blinks) == 1


def test_smi_events_alone_or_beside_their_samples(tmp_path):
    shutil.copy(FILES / "smi_samples.txt", tmp_path / "anna Samples.txt")
    shutil.copy(FILES / "smi_events.txt", tmp_path / "anna Events.txt")
    both, alone = read_gaze(tmp_path / "anna Samples.txt"), read_gaze(FILES / "smi_events.txt")
    assert both.screen == Screen(1680, 1050, 474, 297, 700)
    for recording in both, alone:
        assert recording.fixations.eye.tolist() == ["left", "right"]
        assert_allclose(
            [recording.fixations.duration_ms, recording.fixations.pupil], [[200, 204], [14.5, 14.7]]
        )
        assert_allclose(
            [recording.saccades.end_x, recording.saccades.mean_velocity_deg_s], [[300.5], [150.5]]
        )
        assert recording.messages == (Message(9000, "tale.png"),)


def test_bids_joins_both_eyes_and_inherits_sidecars():
    recording = read_gaze(BIDS)
    assert (recording.participant, recording.unit) == ("07", "px")
    assert recording.screen == Screen(1280, 1024, 400, 320, 600)
    assert_allclose(
        [gaze.y for gaze in recording.samples.eyes.values()], [[nan, *[200] * 3], [nan, *[202] * 3]]
    )
    assert_allclose([recording.fixations.x, recording.fixations.duration_ms], [[101], [20]])
    [trial] = recording.trials
    assert (trial.start_ms, trial.end_ms, trial.stimulus) == (5010, 5040, "tale.png")
    assert recording.messages == (Message(5010, "text on"),)


def test_bids_without_its_sidecar_asks_for_it(tmp_path):
    with pytest.raises(InputError, match=r"Upload sub-07_task-read_recording-eye1_physio\.json"):
        read_gaze(shutil.copy(BIDS, tmp_path))


def test_an_edf_file_gets_advice(tmp_path):
    (tmp_path / "p1.asc").write_bytes(gzip.compress(b"SR_RESEARCH_1000FILE\nDATE: \n" + bytes(range(256))))
    with pytest.raises(InputError, match="edf2asc"):
        describe(tmp_path / "p1.asc")


def test_companions_are_told_from_their_paths():
    groups = gaze_groups([path.relative_to(FILES).as_posix() for path in FILES.rglob("*.*")])
    companions = {Path(main).name: {Path(other).name for other in others} for main, others in groups.items()}
    assert companions.pop("gaze_positions.csv") == {"fixations.csv", "blinks.csv", "pupil_positions.csv"}
    assert len(companions.pop(BIDS.name)) == 8
    assert companions == {"anna_all_gaze.csv": {"anna_fixations.csv"}}


def test_describe_counts_lost_samples_and_both_eyes_fixations():
    summary = describe(FILES / "eyelink.asc")
    assert summary.items() >= {"kind": "gaze", "samples": 6, "rate_hz": 500, "fixations": 2}.items()
    assert describe(FILES / "tobii_sdk.tsv")["fixations"] is None


def test_a_person_without_fixations_does_not_spoil_the_others(tmp_path):
    path = tmp_path / "report"
    path.write_text("RECORDING_SESSION_LABEL,CURRENT_FIX_DURATION\nanna,.\nben,200\n")
    assert read_gaze(path).participant == "ben"


def test_describe_tells_fnirs_from_gaze(real_data):
    files = sorted((real_data / "nirs").rglob("*.wl1"))[:1] + sorted((real_data / "nirs").rglob("*.nirs"))[:1]
    assert [describe(path)["kind"] for path in (*files, files[0].parent)] == ["nirs"] * 3
