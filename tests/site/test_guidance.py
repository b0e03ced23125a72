import pytest
from django.urls import reverse

from readsense_site.courses import snapshots
from readsense_site.courses.topics import edit_topic
from readsense_site.readings.publishing import publish
from tests.site.classroom import ask, block_on, call, join, look, markdown, paragraph, signed_in, sit
from tests.world import COURSE_SITE, agree, run_jobs

CENTRES = {"Sea": [1, 0, 0], "Coast": [0.9, 0.4, 0], "Space": [-1, 0, 0]}
SIMPLE = "We go to the sea. It is big. It is wet. We like it."


@pytest.fixture
def page(world):
    """The student has read the first paragraph on the sea, and nothing else."""
    text = (
        f"# Sea\n\n{markdown(['tides', 'reefs'])}\n\n# Coast\n\n{SIMPLE}\n\n# Space\n\n{paragraph('comets')}"
    )
    page = publish(world.course, "Earth", text).page
    for topic in world.course.topics.all():
        edit_topic(topic, "", CENTRES[str(topic)])
    look(world.enrolment, page, [None, 20])
    run_jobs()
    return page


def guidance(world, viewer=None):
    run_jobs()
    url = reverse("api:student_guidance", args=[world.course.pk, world.enrolment.pk])
    return signed_in(viewer or world.enrolment).get(url).json()


def test_the_track_holds_unread_blocks_of_own_and_adjacent_topics_from_simple_to_hard(world, page):
    track = guidance(world)["track"]
    assert [(row["text"][:5], row["topic"], row["reason"]) for row in track] == [
        ("We go", "Coast", "Next to a topic of interest"),
        ("reefs", "Sea", "A topic of interest"),
    ]
    assert track[1]["url"].endswith(f"/{page.pk}/#{block_on(page, 'reefs').author_id}")

    coast = block_on(page, "We go").topic_id
    signed_in(world.staff).post(reverse("teaching:levels", args=[world.course.pk]), {f"topic-{coast}": 3})
    assert [row["topic"] for row in guidance(world)["track"]] == ["Sea", "Coast"]

    look(world.enrolment, page, [None, None, 20])
    assert [row["topic"] for row in guidance(world)["track"]] == ["Coast"]


def test_a_site_that_allows_no_inference_has_no_tracks(world, page, settings):
    settings.INFERENCE_ALLOWED = False
    assert guidance(world)["track"] == []


def test_a_student_sees_all_that_staff_see_about_them(world, page):
    ask(page, "comets")
    sit(world.enrolment, page, 5, False)
    assert guidance(world) == guidance(world, world.staff)
    assert guidance(world)["reread"][0]["reason"] == "Missed: What of comets?"
    own = signed_in(world.enrolment).get(f"/courses/{world.course.pk}/", follow=True).text
    told = signed_in(world.staff).get(reverse("api:whom_to_contact", args=[world.course.pk, page.pk])).json()
    for fact in (told[0]["reasons"], "I understood everything", "Never reached it", "Sure but wrong"):
        assert fact in own


def test_after_a_withdrawal_only_the_student_sees_what_came_from_their_reading(world, page):
    ask(page, "comets")
    sit(world.enrolment, page, 3, False)
    assert call("guidance", page, world.enrolment).json() == guidance(world)
    agree(world.enrolment, False)
    assert guidance(world)["track"]
    for outside in (guidance(world, world.staff), call("guidance", page, world.enrolment).json()):
        assert (len(outside["reread"]), outside["track"], outside["attention_centre"]) == (1, [], None)
    staff_view = signed_in(world.staff).get(f"/courses/{world.course.pk}/students/{world.enrolment.pk}/").text
    assert ("Wrong one" in staff_view, "Never reached" in staff_view, "Stopped" in staff_view) == (
        True,
        False,
        False,
    )
    for nobody in (None, world.staff):
        assert call("guidance", page, nobody).json() == {"reread": [], "track": [], "attention_centre": None}


def test_no_snapshot_text_reaches_a_student_whose_browser_did_not_hash_it(world, page):
    notes = world.course.pages.create(origin=COURSE_SITE, path="/notes")
    texts = {1: "Secret passage", 2: "Secret marking guide"}
    blocks = [snapshots.TextBlock("", key, 0, 0, 0, 60, "", text) for key, text in texts.items()]
    snapshots.accept(
        snapshots.store_draft(notes, snapshots.Capture(title="Secret", html="", css="", blocks=blocks))
    )
    notes.blocks.update(topic=block_on(page, "tides").topic_id)
    public = [notes.blocks.get(text_hash=1).as_seen()]

    def suggested():
        return [row for row in guidance(world)["track"] if row["url"].startswith(COURSE_SITE)]

    look(join(world.course, "Ann"), notes, [9], public)
    assert suggested() == []  # It may be a page of Ann's own
    look(join(world.course, "Bo"), notes, [9], public)
    assert [row["url"] for row in suggested()] == [f"{COURSE_SITE}/notes#readsense-at=~1.0"]
    assert "Secret" not in str(guidance(world))

    look(world.enrolment, notes, [1], public)
    assert [row["text"] for row in suggested()] == ["Secret passage"]
