from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from analytics.visit import Block
from readsense_site.courses import changes
from readsense_site.courses.groups import set_sections
from readsense_site.courses.models import Enrolment, Role
from readsense_site.people.models import Person
from readsense_site.questions.models import Answer, Rating
from readsense_site.readings.publishing import publish, revise
from readsense_site.results.models import VisitResult
from tests.site.classroom import SUBJECTS, ask, join, look, markdown, signed_in, sit
from tests.world import COURSE_SITE, agree, run_jobs

CAREFUL, RUSHED, EARLY_STOP = [15] * 8, [1] * 8, [15] * 2
ANSWERS = ["who_read", "teach_again", "wrong_answers", "whom_to_contact", "how_long"]


@pytest.fixture
def page(world):
    world.course.enrolments.filter(role=Role.STUDENT).delete()
    page = publish(world.course, "Earth", markdown()).page
    ask(page, "rivers")
    return page


def student(page, name, seconds=None, rating=None, *marks):
    enrolment = join(page.course, name)
    if seconds:
        look(enrolment, page, seconds)
    if rating:
        sit(enrolment, page, rating, *marks)
    return enrolment


def answer(world, page, name, **query):
    run_jobs()
    return signed_in(world.staff).get(reverse(f"api:{name}", args=[page.course_id, page.pk]), query).json()


def encounters(world, page):
    rows = answer(world, page, "wrong_answers")["questions"][0]["wrong_answers"]
    return {row["student"]: row["paragraph"] for row in rows}


def reasons(world, page):
    listed = answer(world, page, "whom_to_contact")
    return {row["student"]: row["reasons"].replace("\xa0", " ") for row in listed}


def test_the_first_screen_tells_readers_apart_and_counts_no_data_apart(world, page):
    student(page, "Ann", CAREFUL, 3, False)
    student(page, "Bo", RUSHED, 5, False)
    student(page, "Cy", EARLY_STOP, 1, False)
    sit(agree(student(page, "Di"), False), page, 4, False)
    student(page, "Ed", CAREFUL, 5, True)
    student(page, "Flo")
    assert encounters(world, page) == {
        "Ann": "spent_time",
        "Bo": "too_fast",
        "Cy": "never_reached",
        "Di": "no_data",
    }
    assert reasons(world, page) == {
        "Ann": "Got 1 of 1 wrong.",
        "Bo": "Felt sure, but got 1 of 1 wrong. Spent 8 s on a reading of 2 min.",
        "Cy": "Said “I gave up”. Got 1 of 1 wrong. Stopped 25% of the way through.",
        "Di": "Felt sure, but got 1 of 1 wrong.",
    }
    screen = " ".join(strip_tags(signed_in(world.staff).get(f"/courses/{page.course_id}/").text).split())
    assert (
        "4 of 6 opened it, 3 reached the end, and 5 answered. There is no reading data for 2, of whom 1"
        in screen
    )
    assert (
        "Of 4 wrong answers, 2 came after skipping the paragraph and 1 after spending time on it." in screen
    )
    assert "2 students were sure but wrong" in screen
    assert "1 of 4 readers stopped early, typically 25% of the way" in screen
    assert [stop["number"] for stop in answer(world, page, "how_long")["stops"]] == [2]


def test_declining_withdrawing_and_not_starting_look_alike_at_once(world, page):
    agree(student(page, "Declined"), False)
    agree(student(page, "Agreed"))
    student(page, "Unasked")
    withdrawn = student(page, "Withdrawn", EARLY_STOP)
    assert answer(world, page, "who_read")["opened"] == 1

    agree(withdrawn, False)
    staff = signed_in(world.staff)
    report = staff.get(reverse("api:who_read", args=[page.course_id, page.pk])).json()
    assert (report["opened"], report["no_data"]) == (0, 4)
    assert len({str(row | {"student": "", "student_id": 0}) for row in report["rows"]}) == 1
    assert reasons(world, page) == {}
    assert answer(world, page, "how_long")["versions"][0]["readers"] == 0


def test_rereading_after_a_mistake_does_not_hide_that_the_paragraph_was_skipped(world, page):
    look(student(page, "Cy", EARLY_STOP, 3, False), page, CAREFUL)
    assert encounters(world, page) == {"Cy": "never_reached"}
    assert answer(world, page, "who_read")["reached_end"] == 1


def test_reading_that_may_have_gone_unrecorded_is_never_called_skipped(world, page):
    student(page, "Late", [None] * 7 + [2], 3, False)
    paused = agree(student(page, "Paused"), False)
    look(paused, page, EARLY_STOP)
    sit(paused, page, 3, False)
    assert encounters(world, page) == {"Late": "no_data", "Paused": "no_data"}
    assert set(reasons(world, page).values()) == {"Got 1 of 1 wrong."}


def test_nobody_is_listed_while_still_reading_or_for_a_way_of_reading_that_works(world, page):
    student(page, "Busy", EARLY_STOP)
    student(page, "Quick", RUSHED, 5, True)
    assert reasons(world, page) == {}
    VisitResult.objects.update(ended_at=F("ended_at") - timedelta(hours=1))
    changes.outcomes_changed(page.pk)
    assert reasons(world, page) == {"Busy": "Stopped 25% of the way through."}


def test_the_hardest_passages_are_the_often_missed_and_then_the_slow(world, page):
    ask(page, "tides")
    for number in range(5):
        pace = 6 + 2 * number
        student(page, f"S{number}", [pace, pace, 2 * pace, *[pace] * 5], 3, number > 2, number > 0)
    passages = answer(world, page, "teach_again")
    assert [(each["number"], each["wrong_share"]) for each in passages] == [(6, 0.6), (3, None), (1, 0.2)]
    assert passages[1]["slowness"] == pytest.approx(2, abs=0.1)
    marked = (
        signed_in(world.staff).get(reverse("dashboards:teach_again", args=[page.course_id, page.pk])).text
    )
    assert [marked.count(f"<mark>{subject}0") for subject in ("rivers", "glaciers", "tides", "reefs")] == [
        1,
        1,
        1,
        0,
    ]


def test_each_version_is_judged_by_those_who_first_read_it(world, page):
    early = student(page, "Ann", CAREFUL, 3, False)
    student(page, "Cy", EARLY_STOP)
    revise(page.reading, markdown(SUBJECTS[4:]).replace("rivers7", "streams"))
    run_jobs()
    student(page, "Ed", [10] * 4, 5, True)
    look(early, page, [1] * 4)
    fields = ("words", "expected_s", "readers", "reached_end", "median_reading_s", "answers", "right")
    versions = [
        [round(row[field]) for field in fields] for row in answer(world, page, "how_long")["versions"]
    ]
    assert versions == [[480, 120, 2, 1, 120, 1, 0], [240, 60, 1, 1, 40, 1, 1]]
    assert encounters(world, page) == {"Ann": "spent_time"}


def test_an_edit_on_another_site_is_noticed_and_a_greeting_is_not(world, page):
    notes = world.course.pages.create(origin=COURSE_SITE, path="/notes")
    for number in range(7):
        hashes = [100 + number, 1, 2, 3] if number < 4 else [100 + number, 1, 4]
        blocks = [Block(text_hash=each, words=60) for each in hashes]
        look(join(world.course, f"S{number}"), notes, [5] * 4, blocks)
    versions = answer(world, notes, "how_long")["versions"]
    assert [(row["words"], row["readers"]) for row in versions] == [(180, 4), (120, 3)]


def test_every_view_and_export_keeps_to_the_chosen_section(world, page):
    sections = {
        student(page, "Monica", RUSHED, 5, False).pk: ["Mon"],
        student(page, "Tuesa", EARLY_STOP, 1, False).pk: ["Tue"],
    }
    set_sections(world.course, sections)
    assert answer(world, page, "teach_again", section="Mon")[0]["missed_questions"][0]["answers"] == 1
    assert answer(world, page, "how_long", section="Mon")["stops"] == []
    staff = signed_in(world.staff)
    staff.post(reverse("dashboards:choose_section", args=[page.course_id]), {"section": "Mon"})
    urls = [
        reverse(f"dashboards:{name}{ending}", args=[page.course_id, page.pk])
        for name in ("who_read", "wrong_answers", "whom_to_contact")
        for ending in ("", "_csv")
    ]
    for url in [f"/courses/{page.course_id}/", *urls]:
        text = staff.get(url).text
        assert ("Monica" in text, "Tuesa" in text) == (True, False), url


def test_pages_use_as_many_queries_for_500_students_as_for_5(world, page):
    readers = [student(page, f"S{number}", EARLY_STOP, 5, False) for number in range(5)]
    staff = signed_in(world.staff)
    urls = [reverse(f"dashboards:{name}", args=[page.course_id, page.pk]) for name in ANSWERS]
    urls += [f"/courses/{page.course_id}/", f"/courses/{page.course_id}/students/{readers[0].pk}/"]

    def queries(url):
        with CaptureQueriesContext(connection) as made:
            assert staff.get(url).status_code == 200
        return len(made)

    run_jobs()
    few = list(map(queries, urls))
    question = page.questions.get()
    people = Person.objects.bulk_create(Person(name=f"P{number}") for number in range(495))
    more = Enrolment.objects.bulk_create(
        Enrolment(course=world.course, person=each, role=Role.STUDENT) for each in people
    )
    Rating.objects.bulk_create(Rating(enrolment=each, page=page, step=5) for each in more)
    Answer.objects.bulk_create(
        Answer(enrolment=each, question=question, block=question.block, choice=0) for each in more
    )
    changes.outcomes_changed(page.pk)
    assert answer(world, page, "who_read")["answered"] == 500
    assert list(map(queries, urls)) == few


def test_the_first_screen_opens_on_the_newest_reading_that_students_have_begun(world, page):
    student(page, "Ann", CAREFUL)
    next_week = publish(world.course, "Next week", markdown()).page
    run_jobs()
    staff, url = signed_in(world.staff), f"/courses/{page.course_id}/"
    assert staff.get(url).context["page"] == page
    assert staff.get(url, {"reading": next_week.pk}).context["page"] == next_week
    for name in ANSWERS:
        assert (
            staff.get(reverse(f"dashboards:{name}", args=[page.course_id, next_week.pk])).status_code == 200
        )


def test_every_wrong_answer_can_be_reached_by_paging_or_by_its_question(world, page, monkeypatch):
    monkeypatch.setattr("readsense_site.dashboards.views.teaching.WRONG_AT_ONCE", 2)
    second = ask(page, "reefs")
    for name, is_right in (("Ann", True), ("Bo", False), ("Cy", True)):
        student(page, name, None, 3, False, is_right)
    run_jobs()
    staff, url = signed_in(world.staff), reverse("dashboards:wrong_answers", args=[page.course_id, page.pk])

    def listed(**query):
        return [row.student for row in staff.get(url, query).context["listing"].page]

    assert (listed(), listed(page=2)) == (["Ann", "Bo"], ["Bo", "Cy"])
    assert (listed(question=second.pk), listed(search="cy")) == (["Bo"], ["Cy"])
