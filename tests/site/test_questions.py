import pytest
from django.urls import reverse

from readsense_site.courses.models import Enrolment
from readsense_site.questions.models import Answer, Rating
from readsense_site.readings.publishing import publish, revise
from tests.site.classroom import SUBJECTS, ask, block_on, call, markdown, paragraph, signed_in, sit
from tests.world import COURSE_SITE, agree, run_jobs


@pytest.fixture
def page(world):
    page = publish(world.course, "Earth", markdown()).page
    ask(page, "comets")
    return page


def test_nothing_tells_of_the_right_answer_until_it_is_answered(world, page):
    def seen():
        return call("questions", page, world.enrolment).content

    question = page.questions.get()
    assert b"comets" not in seen()
    call("rating", page, world.enrolment, step=4)
    before = seen()
    page.questions.update(right_choice=0, explanation="Another reason.")
    assert b"What of comets?" in before
    assert seen() == before

    sheet = call("answers", page, world.enrolment, choices={question.pk: "Right one"}).json()["sheet"]
    feedback = sheet["questions"][0]["feedback"]
    assert (feedback["right_choice"], feedback["explanation"]) == ("Wrong one", "Another reason.")
    call("rating", page, world.classmate_enrolment, step=4)
    assert call("questions", page, world.classmate_enrolment).content == before


def test_the_rating_comes_first_and_the_first_answer_stands(world, page):
    refused = call("answers", page, world.enrolment, choices={page.questions.get().pk: "Right one"})
    assert "Rate your understanding" in refused.json()["detail"]
    call("rating", page, world.enrolment, step=1)
    sit(world.enrolment, page, 5, False)
    sit(world.enrolment, page, 2, True)
    assert (Rating.objects.get().step, Answer.objects.get().is_right) == (5, False)


def test_a_student_who_declined_answers_and_is_still_not_recorded(world, page):
    sit(agree(world.enrolment, False), page, 3, True)
    assert Answer.objects.get().is_right
    assert Enrolment.objects.get(pk=world.enrolment.pk).shares_activity is False


def test_only_students_of_the_course_on_its_own_sites_get_to_answer(world, page):
    outsider = world.other_course.enrolments.get()
    refusals = [
        call("rating", page, step=3),
        call("rating", page, world.staff, step=3),
        call("rating", page, outsider, step=3),
        call("rating", page, world.enrolment, origin="https://other.example", step=3),
        call("rating", page, world.enrolment, origin=COURSE_SITE, step=3),
        call("rating", page, world.enrolment, step=6),
        call("answers", page, choices={}),
    ]
    reasons = [refusal.json()["refused"] for refusal in refusals]
    assert reasons == ["token", "token", "token", "origin", "malformed", "malformed", "token"]
    assert not Rating.objects.exists()
    assert call("questions", page, world.staff).json() == {"sheet": None}
    assert call("questions", page).json()["sheet"]["questions"] == []


def test_a_stranger_answers_anonymously_where_the_course_allows_it(world, page):
    world.course.allows_anonymous = True
    world.course.save()
    token = call("rating", page, step=3).json()["token"]
    call("answers", page, token=token, choices={page.questions.get().pk: "Right one"})
    reader = Answer.objects.get().enrolment
    assert (reader.role, reader.shares_activity) == ("anonymous", None)


def test_an_answer_that_fits_no_question_stores_nothing(world, page):
    first, second = page.questions.get(), ask(page, "reefs")
    call("rating", page, world.enrolment, step=3)
    for choices in ({first.pk: "Right one", second.pk: "Since reworded"}, {10**30: "Right one"}):
        assert call("answers", page, world.enrolment, choices=choices).status_code == 400
    assert not Answer.objects.exists()


def test_a_page_of_another_site_is_rated_only_if_it_has_questions(world):
    menu = world.course.pages.create(origin=COURSE_SITE, path="/")
    assert call("questions", menu, world.enrolment).json() == {"sheet": None}
    reading = publish(world.course, "Earth", markdown()).page
    assert call("questions", reading, world.enrolment).json()["sheet"]["count"] == 0


def submit(world, page, *choices, right=0, question=None, **fields):
    route, ids = ("questions:edit", [question.pk]) if question else ("questions:new", [])
    sent = {"block": block_on(page, "reefs").pk, "text": "Why <b>?", "right": right, **fields}
    sent |= {f"choice_{slot}": text for slot, text in enumerate(choices)}
    return signed_in(world.staff).post(
        reverse(route, args=[page.course_id, page.pk, *ids]), sent, follow=True
    )


def test_empty_choices_are_left_out_and_the_mark_follows_its_choice(world, page):
    assert "Why &lt;b&gt;?" in submit(world, page, "", "A", "", "B", right=3).text
    question = page.questions.last()
    assert (question.choices, question.right_choice, question.quote) == (["A", "B"], 1, paragraph("reefs"))


@pytest.mark.parametrize(
    ("choices", "fields", "message"),
    [
        (["A"], {}, "at least two choices"),
        (["A", "A "], {}, "Two choices are the same"),
        (["A", "B"], {"right": 4}, "marked as right is empty"),
        (["A", "B"], {"right": ""}, "Mark the right choice"),
        (["A", "B"], {"block": 0}, "Select a valid choice"),
    ],
)
def test_a_faulty_question_gets_its_cause(world, page, choices, fields, message):
    assert message in submit(world, page, *choices, **fields).text
    assert page.questions.count() == 1


def test_an_answered_question_can_be_corrected_but_its_choices_stay_in_place(world, page):
    question = page.questions.get()
    sit(world.enrolment, page, 3, False)
    assert "not removed or moved" in submit(world, page, "Right one", "Wrong one", question=question).text
    assert (
        "not removed or moved" in submit(world, page, "", "Right one", "New", right=1, question=question).text
    )
    submit(world, page, "Right after all", "Right one", "New", question=question)
    assert Answer.objects.get().is_right


def test_a_question_follows_its_edited_paragraph_and_is_flagged_when_that_goes(world, page):
    revise(page.reading, markdown().replace("comets7 ", "icy bodies "))
    run_jobs()
    assert "icy bodies" in page.questions.get().block.text

    revise(page.reading, markdown([subject for subject in SUBJECTS if subject != "comets"]))
    run_jobs()
    editor = signed_in(world.staff).get(reverse("questions:page", args=[page.course_id, page.pk]))
    assert "whose paragraph has gone" in editor.text
