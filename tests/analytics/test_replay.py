import json

from analytics.visit import Visit
from analytics.visit.replay import replay_data
from analytics.visit.wire import Table
from tests.analytics.pages import Page


def test_a_replay_tells_neither_the_kind_of_pointer_nor_the_gaze():
    def replay(table, *gaze):
        page = Page().column(2).add(table, [5, 1, 2]).add(Table.ACTIONS, [6, 0, 1, 2], [7, 1, 3, 4])
        return json.loads(json.dumps(replay_data(page.add(Table.GAZE, *gaze).visit())))

    data = replay(Table.MOUSE)
    assert data == replay(Table.TOUCH) == replay(Table.PEN, [5, 9, 9])
    assert (data["pointer"], data["clicks"], data["gone"]) == ([[5, 1, 2]], [[6, 1, 2]], [[7, 3, 4]])
    assert (data["duration_ms"], data["known"]) == (10_000, [[0, 10_000]])


def test_a_redrawn_block_stays_shown_under_its_index():
    page = Page().block((0, 100, 500, 50), text_hash=7, order=1).block((0, 0, 500, 50), order=0)
    page.block((0, 300, 500, 50), text_hash=7, order=1, t=1000, lines=[(0, 0, 90, 20)])
    data = replay_data(
        page.add(Table.BOXES, [1000, 0, 1, 0, 0, 0, 0, 0], [2000, 2, 1, 0, 0, 0, 0, 0]).visit()
    )
    assert [(t, block, width) for t, block, *_, width, _ in data["boxes"]] == [
        (0, 1, 500),
        (0, 0, 500),
        (1000, 1, 500),
        (2000, 1, 0),
    ]
    assert data["lines"] == [[1000, 1, 0, 0, 90, 20]]


def test_an_empty_visit_has_an_empty_replay():
    assert not any(replay_data(Visit.from_batches([])).values())
