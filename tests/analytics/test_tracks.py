import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analytics.pointer.tracks import simple_to_hard, target_topics, text_difficulty, was_read

NAN = float("nan")


def test_a_block_is_read_at_600_words_a_minute_or_slower():
    assert was_read([4.9, 5.0, 0.5, 1.0], [50, 50, 0, 0]).tolist() == [False, True, False, True]


def test_long_words_and_long_sentences_are_harder_in_any_script():
    assert text_difficulty("We ask. You tell. We add.", 6) < text_difficulty("We ask you tell we add.", 6)
    assert text_difficulty("We ask you.", 3) < text_difficulty("Statisticians interrogate populations.", 3)
    assert text_difficulty("我问。你说。我加。", 3) < text_difficulty("我问，你说，我加。", 3)
    assert np.isnan(text_difficulty("", 40))


def test_own_topics_hold_most_of_the_focus_and_adjacent_ones_lie_within_45_degrees():
    centres = [(np.cos(angle), np.sin(angle), 0) for angle in np.radians([0, 40, 50, 180])]
    own, adjacent = target_topics(centres, [3, 0], [5, 95])
    assert own.tolist() == [True, False, False, False]
    assert adjacent.tolist() == [False, True, False, False]
    assert target_topics(centres, [3, 0], [40, 60])[0].tolist() == [True, False, False, True]
    assert not np.any(target_topics(centres, [], []))


def test_the_level_wins_over_the_pace_which_wins_over_the_text():
    assert simple_to_hard([3, NAN, 1], [0.1, 0.2, 0.3], [1, 2, 3]).tolist() == [2, 1, 0]
    assert simple_to_hard([NAN] * 3, [0.3, 0.1, 0.2], [1, 3, 2]).tolist() == [1, 2, 0]
    assert simple_to_hard([NAN] * 3, [NAN] * 3, [1, 3, 2]).tolist() == [0, 2, 1]
    assert simple_to_hard([NAN] * 3, [NAN] * 3, [NAN] * 3).tolist() == [0, 1, 2]


@given(st.lists(st.tuples(*[st.sampled_from([NAN, 1.0, 2.0, 3.0])] * 3), min_size=1))
def test_every_block_comes_once_and_levels_never_fall(blocks):
    levels, paces, texts = np.array(blocks).T
    order = simple_to_hard(levels, paces, texts)
    assert sorted(order) == list(range(len(blocks)))
    assert (np.diff(np.nan_to_num(levels, nan=2)[order]) >= 0).all()
