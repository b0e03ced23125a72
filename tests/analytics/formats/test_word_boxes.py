from pathlib import Path

import pytest

from analytics.errors import InputError
from analytics.formats import read_word_boxes
from analytics.formats.word_boxes import best_match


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


def test_a_trials_file_is_found_among_namesakes_or_not_at_all():
    uploaded = ["aoi/001/IA_1.ias", "aoi/002/IA_1.ias", "aoi/002/IA_11.ias"]
    assert best_match(r"..\runtime\002\aoi\IA_1.ias", uploaded) == "aoi/002/IA_1.ias"
    assert best_match("../runtime/003/aoi/IA_1.ias", uploaded) is None
    assert best_match("../runtime/003/aoi/IA_11.ias", uploaded) is None
    assert best_match("aoi/IA_11.ias", ["IA_11.ias"]) == "IA_11.ias"
