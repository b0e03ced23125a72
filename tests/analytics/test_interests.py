from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.pointer.interests import interest_matrix, merge_interests
from analytics.pointer.topics import place_topics, sphere_radii, unit

RELATED_PAIRS = {
    "English": [
        "The sample mean and the variance describe a sample",
        "Variance of the sample mean falls as the sample grows",
        "Git branches let you merge commits",
        "Merging branches in Git: commits and conflicts",
        "Plant cells turn light into sugar by photosynthesis",
        "Photosynthesis needs light, and happens in plant cells",
    ],
    "Chinese": [
        "样本均值与样本方差",
        "样本均值的方差",
        "版本控制的分支合并",
        "合并分支与版本控制",
        "植物的光合作用",
        "光合作用与植物细胞",
    ],
    "Arabic": [
        "متوسط العينة وتباين العينة",
        "تباين متوسط العينة",
        "دمج الفروع البرمجية",
        "إنشاء الفروع البرمجية",
    ],
}


def angles_deg(centres):
    return np.degrees(np.arccos(np.clip(centres @ centres.T, -1, 1))) + 360 * np.eye(len(centres))


def at_deg(*angles):
    return np.array([[np.cos(angle), np.sin(angle), 0] for angle in np.radians(angles)])


@pytest.mark.parametrize("script", RELATED_PAIRS)
def test_a_topic_lies_nearest_to_the_one_most_like_it(script):
    texts = RELATED_PAIRS[script]
    assert angles_deg(place_topics(texts)).argmin(axis=1).tolist() == [i ^ 1 for i in range(len(texts))]


@given(st.lists(st.sampled_from(["", " ", "the same words"]) | st.text(max_size=30), max_size=12))
def test_any_texts_get_distinct_repeatable_places_on_the_unit_sphere(texts):
    centres = place_topics(texts)
    assert np.linalg.norm(centres, axis=1) == pytest.approx(np.ones(len(texts)))
    assert (angles_deg(centres) > 1).all()
    assert np.array_equal(centres, place_topics(texts))


def test_a_few_topics_without_text_are_too_far_apart_to_merge():
    assert angles_deg(place_topics([""] * 8)).min() > 45


def test_a_sphere_grows_with_its_blocks_but_never_holds_the_origin():
    small, large, huge, near = sphere_radii(at_deg(0, 0, 0, 0) * [[1], [1], [1], [0.1]], [1, 20, 10**6, 20])
    assert 0 < small < large < huge < 1
    assert near < 0.1


def test_the_matrix_has_a_unit_row_for_each_block_that_held_focus():
    matrix = interest_matrix([[2, 0, 0], [0, 1, 0]], [0, 1, 1, -1], [5, 0, 7, 9])
    assert matrix.tolist() == [[1, 0, 0, 5], [0, 1, 0, 7]]
    assert merge_interests(interest_matrix([], [], []), [], []) == []


def test_two_interests_can_point_to_an_unread_topic_between_them():
    centres = at_deg(0, 20, 40, 120)
    merged, apart = merge_interests(interest_matrix(centres, [0, 2, 3], [10, 12, 15]), centres, [0.1] * 4)
    assert (merged.topic, merged.weight, merged.total_s) == (1, 11, 22)
    assert (apart.topic, apart.weight, apart.total_s) == (3, 15, 15)


def test_a_pair_whose_ray_meets_no_sphere_in_front_stays_apart():
    centres = at_deg(0, 40, 200)
    areas = merge_interests(interest_matrix(centres, [0, 1], [10, 11]), centres, [0.1] * 3)
    assert [area.topic for area in areas] == [1, 0]


def test_glances_at_a_neighbouring_topic_do_not_rename_a_large_area():
    centres = at_deg(0, 30)
    matrix = interest_matrix(centres, [0] * 20 + [1] * 20, [30] * 20 + [3] * 20)
    (area,) = merge_interests(matrix, centres, sphere_radii(centres, [20, 20]))
    assert (area.topic, area.total_s) == (0, 660)


def merge_plainly(matrix, centres, radii):
    rows = {number: (row[:3], row[3], row[3]) for number, row in enumerate(matrix)}
    tried, number = set(), len(matrix)
    while pairs := [
        (a, b)
        for a, b in combinations(rows, 2)
        if (a, b) not in tried and rows[a][0] @ rows[b][0] >= 0.5**0.5
    ]:
        a, b = max(pairs, key=lambda pair: rows[pair[0]][1] + rows[pair[1]][1])
        tried.add((a, b))
        ray = unit(np.array([rows[a][0] * rows[a][2] + rows[b][0] * rows[b][2]]))[0]
        if ((centres @ ray > 0) & (np.linalg.norm(np.cross(centres, ray), axis=1) <= radii)).any():
            first, second = rows.pop(a), rows.pop(b)
            rows[number] = ray, (first[1] + second[1]) / 2, first[2] + second[2]
            number += 1
    return sorted(([total, weight, *ray] for ray, weight, total in rows.values()), reverse=True)


@given(st.integers(0, 2**32))
def test_merging_gives_what_trying_every_pair_gives(seed):
    random = np.random.default_rng(seed)
    centres, radii = unit(random.normal([1, 0, 0], 0.6, (10, 3))), random.uniform(0.02, 0.25, 10)
    matrix = interest_matrix(centres, random.integers(10, size=25), random.exponential(10, 25))
    areas = [[area.total_s, area.weight, *area.direction] for area in merge_interests(matrix, centres, radii)]
    assert np.array(areas) == pytest.approx(np.array(merge_plainly(matrix, centres, radii)))
