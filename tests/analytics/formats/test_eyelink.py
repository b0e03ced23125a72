import gzip
import re
from pathlib import Path

import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from analytics.errors import InputError
from analytics.formats import read_gaze
from analytics.gaze.recording import Screen
from benchmarks.gaze.reading import write_asc

ASC = (Path(__file__).parent / "gaze_files/eyelink.asc").read_text()


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "p1.asc"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_gaze(path)

    return read


def block(*lines, start=100, declared="GAZE\tLEFT\tRATE\t1000.00"):
    head = [f"START\t{start} \tLEFT\tSAMPLES\tEVENTS", f"EVENTS\t{declared}", f"SAMPLES\t{declared}"]
    return "\n".join([*head, *lines, f"END\t{start + 50} \tSAMPLES\tEVENTS\n"])


def sample(t_ms, x=10.0):
    return f"{t_ms}\t{x:7.1f}\t   20.0\t  900.0\t..."


@pytest.mark.parametrize(
    "content",
    [
        ASC,
        ASC.replace("\n", "\r\n"),
        ASC.replace("\n", "\r"),
        ASC.replace("\t", "    "),
        ASC.replace("\t   .", "\t."),
        ASC.encode("cp1252"),
        ASC.encode("utf-16"),
        ASC.encode("utf-8-sig"),
        gzip.compress(ASC.encode()),
        ASC.rstrip(),
    ],
    ids=range(10),
)
def test_blocks_of_different_layouts_however_the_file_was_saved(read, content):
    recording = read(content)
    assert_array_equal(recording.samples.t_ms, [1000, 1002, 1004, 1006, 5000, 5002])
    assert_array_equal(recording.samples.eyes["left"].x, [nan, nan, 100, 101, nan, nan])
    assert_array_equal(recording.samples.eyes["right"].pupil, [nan, 910, 910, 910, 800, 800])
    assert dict(zip(recording.blinks.eye, recording.blinks.duration_ms, strict=True)) == {
        "left": 4,
        "right": 2,
    }
    assert recording.trials[0].variables == {"word": "blåbærgrød på bordet"}
    assert recording.screen == Screen(1280, 1024, px_per_deg_x=36, px_per_deg_y=35)


def test_trials_take_their_span_from_blocks_and_the_rest_from_messages(read):
    recording = read(ASC)
    assert [(t.name, t.start_ms, t.end_ms, t.stimulus) for t in recording.trials] == [
        ("first", 1000, 1007, "page one.png"),
        ("second", 5000, 5003, ""),
    ]
    assert recording.trials[0].word_box_file.endswith("IA_1.ias")
    assert [m.t_ms for m in recording.messages if "IMGLOAD" in m.text] == [1004]
    assert (recording.participant, recording.accuracy_deg, recording.pupil_unit) == ("p1", 0.3, "area")


def test_markers_split_one_long_block_and_blocks_stand_in_for_markers(read):
    marked = block(
        "MSG\t100 TRIALID a", sample(100), "MSG\t110 TRIAL_RESULT 0", "MSG\t120 TRIALID b", sample(120)
    )
    assert [(t.start_ms, t.end_ms) for t in read(marked).trials] == [(100, 110), (120, 150)]
    unmarked = block(sample(100)) + block(sample(500), start=500)
    assert [(t.name, t.start_ms) for t in read(unmarked).trials] == [("1", 100), ("2", 500)]


@pytest.mark.parametrize("times", [[100, 100, 101, 101], [100.0, 100.5, 101.0, 101.5]])
def test_2000_hz_gets_half_milliseconds(read, times):
    recording = read(block(*map(sample, times), declared="GAZE\tLEFT\tRATE\t2000.00"))
    assert_array_equal(recording.samples.t_ms, [100, 100.5, 101, 101.5])
    assert (recording.rate_hz, recording.fixations) == (2000, None)


def test_events_only(read):
    recording = read(re.sub(r"(?m)^\d.*\n", "", ASC))
    assert (len(recording.samples), recording.rate_hz, len(recording.trials)) == (0, 500, 2)
    assert_allclose(recording.fixations.x, [102.3, 100.5])


def test_rows_overrule_the_declared_eyes(read):
    assert read(block(sample(100), declared="GAZE\tLEFT\tRIGHT")).eyes == ("combined",)
    assert read(block("100\t1.0\t2.0\t3.0\t4.0\t5.0\t6.0\t.....")).eyes == ("left", "right")
    with_velocity = read(
        block("100\t1.0\t2.0\t3.0\t4.0\t5.0\t6.0\t7.0\t...", declared="GAZE\tLEFT\tVEL\tRES")
    )
    assert with_velocity.eyes == ("left",)


def test_href_is_not_taken_for_pixels(read):
    recording = read(
        block(sample(100), "EFIX L 100\t140\t41\t-3000\t900\t800\t50.0\t60.0\t800", declared="HREF\tLEFT")
    )
    assert (recording.unit, recording.event_unit, recording.fixations.x[0]) == ("href", "px", 50)


def test_a_saccade_out_of_a_blink_has_no_amplitude(read):
    saccades = read(block("ESACC L 100\t140\t41\t   .\t   .\t50.0\t60.0\t2.3e+06\t100")).saccades
    assert_array_equal([saccades.amplitude_deg, saccades.end_x], [[nan], [50]])


def test_a_message_line_that_starts_with_a_digit_is_no_sample(read):
    recording = read(block(sample(100), "MSG\t100 Question", "2 birds sat", sample(101)))
    assert_array_equal(recording.samples.t_ms, [100, 101])


def test_a_file_cut_short_keeps_its_whole_lines(read):
    recording = read(ASC[: ASC.index("340.0") + 2])
    assert (recording.samples.t_ms[-1], len(recording.during(recording.trials[1]).samples)) == (5000, 1)


def test_a_file_of_many_chunks(tmp_path):
    recording = read_gaze(write_asc(tmp_path / "long.asc", 150_000))
    assert_array_equal(recording.samples.t_ms, range(10_000_000, 10_150_000))
    assert (len(recording.fixations), len(recording.blinks)) == (600, 30)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (block(sample(100), "101\t1.0\t2x.0\t900.0\t..."), "sample at time 101 is damaged"),
        (block(sample(100), "101\t1.0", sample(102)), "sample at time 101 is damaged"),
        (block("EFIX L 100\t140"), "damaged line"),
        (block(), "no samples and no events"),
        (block(sample(500), start=500) + block(sample(100)), "clock runs backward"),
    ],
    ids=range(5),
)
def test_damage_is_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_data_that_lies_in_no_block_is_refused(tmp_path):
    (path := tmp_path / "a.asc").write_text("EFIX L   1004\t1006\t4\t100.5\t200.5\t900\nSTART\t5000 \tLEFT\n")
    with pytest.raises(InputError, match="between a START and its END"):
        read_gaze(path)
