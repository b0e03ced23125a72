import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from numpy import nan
from numpy.testing import assert_allclose

from analytics.errors import InputError
from analytics.formats import ColumnMapping, MappingNeededError, read_all_gaze, read_gaze
from analytics.formats.gaze.mapping import propose_mapping, with_plain_units

FILES = Path(__file__).parent / "gaze_files"


def question(path, mapping=None):
    with pytest.raises(MappingNeededError) as caught:
        read_all_gaze(path, mapping)
    return caught.value


def test_an_unknown_table_asks_and_the_stored_answer_reads_it():
    asked = question(FILES / "own_samples.csv")
    assert asked.columns[:2] == ["subject", "trial"]
    assert asked.preview[0] == ["anna", "1", "0.00", "100.5", "200.5", "3.5"]
    stored = json.dumps(replace(asked.proposal, lost_value=0).to_json())
    anna, ben = read_all_gaze(FILES / "own_samples.csv", ColumnMapping.from_json(json.loads(stored)))
    assert (anna.participant, ben.participant, round(anna.rate_hz), anna.unit) == ("anna", "ben", 50, "px")
    assert [len(anna.during(trial).samples) for trial in anna.trials] == [2, 2]
    assert_allclose(anna.samples.eyes["combined"].x, [100.5, nan, 300.5, 301.5])


def test_units_that_no_name_states_are_asked_for(tmp_path):
    (tmp_path / "t").write_text("time,x,y\n0,1,2\n")
    proposal = question(tmp_path / "t").proposal
    assert "the unit of x and y and the unit of time" in str(question(tmp_path / "t", proposal))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("TIMESTAMP LEFT_GAZE_X RIGHT_GAZE_X", {"x": "LEFT_GAZE_X", "right_x": "RIGHT_GAZE_X"}),
        ("t_ms x_right y_right", {"x": "x_right", "right_x": "", "time_unit": "ms"}),
        ("onset fixation_duration x_deg", {"rows": "fixations", "time": "onset", "unit": "deg"}),
    ],
)
def test_proposals(columns, expected):
    assert propose_mapping(columns.split()).to_json().items() >= expected.items()


def test_fixations_in_any_order_and_without_start_times(tmp_path):
    (tmp_path / "t").write_text("page;on;len;x;y\nb;0;0,3;5;6\na;300;0,1;3;4\na;0;0,2;1;2\n")
    mapping = ColumnMapping(
        "fixations", duration="len", x="X", y="y", stimulus="page", duration_unit="s", unit="px"
    )
    timed = read_gaze(tmp_path / "t", replace(mapping, time="on", time_unit="ms"))
    assert {t.stimulus: timed.during(t).fixations.x.tolist() for t in timed.trials} == {"b": [5], "a": [1, 3]}
    untimed = read_gaze(tmp_path / "t", mapping)
    assert not untimed.has_event_times
    assert_allclose(untimed.fixations.duration_ms, [300, 100, 200])


def test_a_table_without_header_or_clock_loses_no_row(tmp_path):
    (tmp_path / "t").write_text("0.1 0.25\n0.3 0.5\n")
    x, y = question(tmp_path / "t").columns
    recording = read_gaze(
        tmp_path / "t", ColumnMapping(x=x, y=y, rate_hz=50, unit="screen", y_grows_upward=True)
    )
    assert_allclose([recording.samples.t_ms, recording.samples.eyes["combined"].y], [[0, 20], [0.75, 0.5]])


def test_a_mapping_for_other_columns_asks_again_and_leaves_vendors_alone():
    other = ColumnMapping(time="a", x="b", y="c", time_unit="s", unit="px")
    assert question(FILES / "own_samples.csv", other).proposal.x == "gaze_x_px"
    assert read_gaze(FILES / "tobii_sdk.tsv", other).format == "Tobii SDK"


@pytest.mark.parametrize("stored", [{"unit": "inch"}, {"x": 3}, {"colour": "x"}, []])
def test_a_bad_stored_mapping_is_refused(stored):
    with pytest.raises(InputError, match="mapping"):
        ColumnMapping.from_json(stored)


def test_pixels_from_the_bottom_need_the_screens_height(tmp_path):
    (tmp_path / "t").write_text("x,y\n10,100\n")
    mapping = ColumnMapping(x="x", y="y", rate_hz=50, unit="px", y_grows_upward=True)
    assert "height" in str(question(tmp_path / "t", mapping))
    recording = read_gaze(tmp_path / "t", replace(mapping, screen_height_px=768))
    assert_allclose(recording.samples.eyes["combined"].y, [668])


def test_the_examples_in_the_guide_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in {
        "p01.asc": "eyelink.asc",
        "fixation_report.xls": "data_viewer.txt",
        "gaze.csv": "own_samples.csv",
    }.items():
        shutil.copy(FILES / source, name)
    names = {}
    for example in re.findall(r"(?s)```python\n(.*?)```", (FILES.parents[3] / "docs/formats.md").read_text()):
        exec(example, names)
    assert (len(names["first_trial"].samples), len(names["people"])) == (4, 2)


@pytest.mark.parametrize(
    ("table", "units"),
    [
        ("start,end,x,y 6,107,359,142 164,236,766,548", ("ms", "px")),
        ("start,dur,x,y 0.1,200,0.4,0.5 0.35,200,0.5,0.5", ("s", "")),
        ("duration,x,y 250000,12,3 180000,14,3", ("us", "")),
        ("time,x,y 0,500,300 100,510,300", ("", "px")),
    ],
)
def test_units_are_proposed_only_where_the_numbers_leave_no_doubt(table, units):
    columns, *rows = (line.split(",") for line in table.split())
    proposal = with_plain_units(propose_mapping(columns), columns, rows)
    assert (proposal.time_unit, proposal.unit) == units
