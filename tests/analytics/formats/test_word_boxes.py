from pathlib import Path

import pytest

from analytics.errors import InputError
from analytics.formats import describe, read_word_boxes
from analytics.formats.matching import match_names
from analytics.formats.word_boxes import are_box_columns


def test_ias_shapes_become_their_bounding_boxes():
    [(stimulus, found)] = read_word_boxes(Path(__file__).parent / "gaze_files/words.ias").items()
    assert (stimulus, found.words) == ("", ("Once", "upon a", "time"))
    assert found.boxes.tolist() == [[80, 180, 140, 220], [140, 180, 200, 220], [200, 180, 260, 220]]


@pytest.mark.parametrize(
    ("edges", "values"),
    [
        ("Left,Top,Right,Bottom", "10,20,40,60"),
        ("x0,y0,x1,y1", "10,20,40,60"),
        ("x1,y1,x2,y2", "10,20,40,60"),
        ("x_px,y_px,width_px,height_px", "10,20,30,40"),
    ],
)
def test_a_table_gives_boxes_by_stimulus(tmp_path, edges, values):
    (tmp_path / "t").write_text(f"stimulus,word,{edges}\ntale,NA,{values}\nsea,Tides,{values}\n")
    found = read_word_boxes(tmp_path / "t")
    assert {name: own.words for name, own in found.items()} == {"tale": ("NA",), "sea": ("Tides",)}
    assert found["sea"].boxes.tolist() == [[10, 20, 40, 60]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("word,x\na,1\n", "need the columns"),
        ("left,top,right,bottom\n5,1,2,\n", "Row 2 has no value in column “bottom”"),
        ("left,top,right,bottom\n5,1,2,3\n", "Word box 1 ends before"),
    ],
)
def test_bad_boxes_are_refused(tmp_path, text, cause):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_word_boxes(tmp_path / "t")


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (
            ["aoi/P01/IA_1.ias", "aoi/P02/ia_1.csv", "aoi/P02/IA_11.ias"],
            ["aoi/P01/IA_1.ias", "aoi/P02/ia_1.csv"],
        ),
        (["aoi/P02/IA_1.ias"], [None, "aoi/P02/IA_1.ias"]),
        (["IA_1.ias"], [None, None]),
    ],
)
def test_nobody_is_given_another_participants_word_boxes(paths, expected):
    names = ["../runtime/P01/aoi/IA_1.ias", r"..\runtime\P02\aoi\IA_1.ias"]
    assert list(map(match_names(names, paths).get, names)) == expected


def test_a_lone_file_is_taken_unless_its_folder_has_another_number():
    assert match_names(["003/aoi/IA_1.ias"], ["aoi/002/IA_1.ias"]) == {}
    assert match_names(["003/aoi/IA_1.ias"], ["IA_1.ias"]) == {"003/aoi/IA_1.ias": "IA_1.ias"}


def test_a_table_of_word_boxes_is_told_from_one_of_gaze(tmp_path):
    (tmp_path / "t.csv").write_text("word,x,y,width,height\nOnce,80,180,60,40\n")
    assert describe(tmp_path / "t.csv") == {"kind": "word_boxes", "format": "Table", "words": 1}
    (tmp_path / "t.csv").write_text("time,x,y,width,height\n0,80,180,1280,800\n")
    with pytest.raises(InputError, match="Say which columns"):
        describe(tmp_path / "t.csv")


def test_beside_a_word_column_a_text_column_names_the_stimulus(tmp_path):
    (tmp_path / "t.csv").write_text("text,word,x,y,width,height\na,Once,0,0,9,9\nb,Twice,0,0,9,9\n")
    found = read_word_boxes(tmp_path / "t.csv")
    assert {name: text.words for name, text in found.items()} == {"a": ("Once",), "b": ("Twice",)}


def test_a_text_that_is_listed_for_each_reader_counts_once(tmp_path):
    story = ["story,Once,0,0,50,20,210", "Story,upon,50,0,90,20,0"]
    moved = ["fable,A,0,0,10,20,0", "fable,fox,10,0,40,20,0", "fable,A,0,0,10,20,0", "fable,fox,0,20,30,40,0"]
    (path := tmp_path / "words.csv").write_text(
        "\n".join(["stimulus,word,left,top,right,bottom,gaze_duration", *story, *moved, *story])
    )
    assert describe(path)["format"] == "Table"
    assert {name: text.words for name, text in read_word_boxes(path).items()} == {
        "story": ("Once", "upon"),
        "fable (layout 1)": ("A", "fox"),
        "fable (layout 2)": ("A", "fox"),
    }


def test_readers_who_saw_different_texts_in_one_trial_are_not_run_together(tmp_path):
    header = "RECORDING_SESSION_LABEL,TRIAL_INDEX,IA_LABEL,IA_LEFT,IA_TOP,IA_RIGHT,IA_BOTTOM,IA_DWELL_TIME"
    (path := tmp_path / "report.csv").write_text(f"{header}\np1,1,Once,0,0,50,20,9\np2,1,A,0,0,10,20,9")
    assert [text.words for text in read_word_boxes(path).values()] == [("Once",), ("A",)]


def test_fixations_beside_their_words_boxes_are_not_taken_for_word_boxes():
    assert not are_box_columns(["word", "left", "top", "right", "bottom", "fix_x", "fix_y", "duration"])
