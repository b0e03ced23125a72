"""Word boxes that are named by trial, for texts that are named otherwise."""

import pytest

from readsense_site.lab.mappings import remember_mapping
from readsense_site.lab.models import Trial
from tests.lab_world import FIXATION_COLUMNS, add, new_study
from tests.world import run_jobs


@pytest.mark.parametrize(
    ("trials", "words", "matched"),
    [
        ("ann t0 sea, bob t1 sea, bob t2 sky", "t0 wave, t1 wave, t2 cloud", {"sea": "wave", "sky": "cloud"}),
        ("ann t0 sea, bob t1 sea, bob t2 sky", "t0 wave, t1 tide, t2 cloud", {"sky": "cloud"}),
        ("ann t0 sea, bob t0 sky", "t0 wave, t1 cloud", {}),
        ("ann 1 sea, ann 2 sky", "1 wave, 2 cloud", {}),
    ],
)
def test_they_go_to_the_trials_text_unless_that_is_in_doubt(world, trials, words, matched):
    gaze = [
        f"{trial.replace(' ', ',')},{1000 * index + 300 * n},200,150,120"
        for index, trial in enumerate(trials.split(", "))
        for n in range(2)
    ]
    boxes = [f"{word.replace(' ', ',')},100,100,200,140" for word in words.split(", ")]
    tables = {
        "gaze.csv": ["who,trial,page,start,dur,x,y", *gaze],
        "words.csv": ["trial,word,left,top,right,bottom", *boxes],
    }
    add(study := new_study(world), {name: "\n".join(rows).encode() for name, rows in tables.items()})
    remember_mapping(study.uploads.get(path="gaze.csv"), "gaze", FIXATION_COLUMNS | {"trial": "trial"})
    run_jobs()
    assert {text.name: text.opening for text in study.stimuli.exclude(word_boxes=None)} == matched
    analysed = set(Trial.objects.values_list("stimulus__name", "has_word_boxes"))
    assert analysed == {(text, text in matched) for text in ("sea", "sky")}
