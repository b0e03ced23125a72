"""Results follow a paragraph through edits of its wording."""

import json

import pytest
from django.urls import reverse

from analytics.visit import Block
from readsense_site.readings.publishing import publish, revise
from tests.site.classroom import ask, block_on, look, markdown, signed_in, sit
from tests.site.test_results import snapshot
from tests.world import COURSE_SITE, run_jobs

TEXT = f"# The sea\n\n{markdown(['tides', 'reefs', 'waves'])}"


@pytest.fixture
def page(world):
    """The student has read the first paragraph, and nothing else."""
    page = publish(world.course, "Earth", TEXT).page
    look(world.enrolment, page, [1, 20])
    run_jobs()
    return page


def edit(page, old, new):
    revise(page.reading, TEXT.replace(old, new))


def api(world, path):
    run_jobs()
    return signed_in(world.staff).get(f"/api/courses/{world.course.pk}/{path}").json()


def topics(world):
    return [(row["name"], row["block_count"]) for row in api(world, "topics/")]


def test_a_topic_has_the_heading_and_the_passages_that_it_has_now(world, page):
    radius = world.course.topics.get().radius
    edit(page, "tides5 ", "")
    assert (topics(world), world.course.topics.get().radius) == ([("The sea", 4)], radius)
    revise(page.reading, f"# Oceans\n\n{markdown(['tides', 'reefs'])}")
    assert topics(world) == [("Oceans", 3)]


def test_a_track_leaves_out_a_paragraph_that_was_read_before_its_edits(world, page):
    def track():
        run_jobs()
        url = reverse("api:student_guidance", args=[world.course.pk, world.enrolment.pk])
        return {row["text"][:5] for row in signed_in(world.enrolment).get(url).json()["track"]}

    for wording in ("ebb", "flow", "tides5"):
        edit(page, "tides5 ", f"{wording} ")
        assert track() == {"reefs", "waves"}
    edit(page, "tides", "storm")
    assert track() == {"storm", "reefs", "waves"}


def test_a_paragraph_that_was_read_in_two_wordings_is_one_passage_of_interest(world, page):
    def passages():
        return api(world, f"students/{world.enrolment.pk}/")["interests"][0]["blocks"]

    before = passages()
    edit(page, "tides5 ", "")
    look(world.enrolment, page, [1, 20])
    assert passages() == before


def test_someone_who_read_before_an_edit_and_answered_after_it_did_spend_time(world, page):
    edit(page, "tides5 ", "")
    ask(page, "tides")
    look(world.enrolment, page, [1, None, None, 5])
    sit(world.enrolment, page, 3, False)
    run_jobs()
    assert json.loads(page.outcomes.get().facts)["answers"][0]["paragraph"] == "spent_time"


def test_a_new_snapshot_of_another_site_is_followed_too(client, world):
    for text_hash, text in enumerate(["Tides rise twice a day", "Tides rise twice each day"], 1):
        draft = snapshot(client, world, [Block(text_hash=text_hash, words=5)], [text])
        client.post(draft["preview_url"], {"accept": ""})
    notes = world.course.pages.get(origin=COURSE_SITE)
    assert notes.blocks.get(text_hash=1).edited_into_id == block_on(notes, "Tides").pk
    assert [count for _, count in topics(world)] == [1]
