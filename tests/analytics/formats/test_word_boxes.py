from pathlib import Path

import pytest

from analytics.errors import InputError
from analytics.formats import describe, read_word_boxes
from analytics.formats.matching import match_names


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
    [("word,x\na,1\n", "need the columns"), ("left,top,right,bottom\n5,1,2,\n", "Word box 1")],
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
