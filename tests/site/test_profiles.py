"""What a profile shows, to whom, and for how long."""

import csv

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from readsense_site.courses.consent import record_choice
from readsense_site.courses.models import Purpose
from readsense_site.demo.profiles import link_participants
from readsense_site.lab import participants
from readsense_site.lab.models import GazeResult, Trial
from readsense_site.predictions.models import Predictor
from readsense_site.profiles.models import Link
from readsense_site.results.models import VisitResult
from tests.lab_world import add, add_mapped, new_study, png, word_table
from tests.profile_world import admit, estimate_ability, finish_nirs_run, link
from tests.site.classroom import ask, join, signed_in
from tests.world import publish_reading, read, run_jobs


@pytest.fixture
def study(world):
    """Participant pN's fixations last N00 ms."""
    study = new_study(world)
    add_mapped(study, "p1", "p2", "p3", "p4", "p5")
    add(study, {"story.png": png(), "words.csv": word_table("one", "two", "three")})
    for number, result in enumerate(GazeResult.objects.order_by("recording__participant__code"), 1):
        result.means["fixation_duration_ms"] = [100 * number, 1]
        result.save()
    estimate_ability(study)
    finish_nirs_run(study)
    return study


@pytest.fixture
def p2(study):
    return study.participants.get(code="p2")


def page(student):
    return f"/courses/{student.course_id}/students/{student.pk}/"


def class_list(student):
    return f"/courses/{student.course_id}/students/"


def choose(made, share):
    route = reverse("profiles:choose", args=[made.enrolment.course_id, made.pk])
    return signed_in(made.enrolment).post(route, {"share": share})


def profile(viewer, student):
    return signed_in(viewer).get(f"/api{page(student)}profile/").json()


def row(world):
    rows = signed_in(world.staff).get(f"/api{class_list(world.enrolment)}").json()
    return next(row for row in rows if row["id"] == world.enrolment.pk)


def all_that_staff_see(world):
    client, student = signed_in(world.staff), world.enrolment
    pages = [client.get(path) for path in (page(student), class_list(student))]
    trial = Trial.objects.filter(result__recording__participant__code="p2").first()
    return (
        [(each.context["revision"], "Lab " in each.text, "stimate" in each.text) for each in pages],
        client.get(f"/courses/{world.course.pk}/students.csv").text,
        row(world),
        profile(world.staff, student),
        client.get(f"{page(student)}lab-trials/{trial.pk if trial else 0}/picture/").status_code,
    )


def test_a_shared_profile_is_the_same_for_staff_and_the_student(world, p2):
    link(p2, world.enrolment, is_shared=True)
    shown = profile(world.staff, world.enrolment)
    assert shown == profile(world.enrolment, world.enrolment)
    fixations = next(
        each for each in shown["eye_tracking"][0]["indicators"] if "fixation_dur" in each["name"]
    )
    assert [fixations[key] for key in ("value", "lowest", "median", "highest")] == [200, 100, 300, 500]
    ability, fnirs = shown["estimates"]
    assert ability["overall"] == {"text": "", "value": 61.5, "error": 4.25}
    assert [(each["text"], each["value"], round(each["error"], 6)) for each in fnirs["texts"]] == [
        ("Owls", "understood", 0.2),
        ("Bees", "not understood", 0.2),
        ("Eels", "understood", 0.2),
    ]
    for viewer in (world.staff, world.enrolment):
        text = signed_in(viewer).get(page(world.enrolment)).text
        assert text.count("<circle") == 4
        assert all(part in text for part in ("61.5", "±&nbsp;4.25", "wrong 20%", ability["source"], "Eels"))
        assert f"/studies/{p2.study_id}/" not in text


def test_the_class_list_csv_and_api_have_the_same_figures(world, p2):
    link(p2, world.enrolment, is_shared=True)
    client, wanted = (
        signed_in(world.staff),
        {"ability": 61.5, "ability_error": 4.25, "fnirs": "understood in 2 of 3"},
    )
    wanted["lab_fixation_duration_ms"] = 200.0
    assert row(world).items() >= wanted.items()
    other, own = csv.DictReader(client.get(f"/courses/{world.course.pk}/students.csv").text.splitlines())
    assert {name: (own[name], other[name]) for name in wanted} == {k: (str(v), "") for k, v in wanted.items()}
    text = client.get(class_list(world.enrolment)).text
    assert all(part in text for part in ("61.5", "understood in 2 of 3", "200&nbsp;ms", own["fnirs_source"]))


def test_staff_cannot_tell_unlinked_from_asked_declined_or_withdrawn(world, p2):
    unlinked = all_that_staff_see(world)
    made = link(p2, world.enrolment)
    assert "Share your lab results?" in signed_in(world.enrolment).get(page(world.enrolment)).text
    assert profile(world.enrolment, world.enrolment) == {"eye_tracking": [], "estimates": []}
    assert all_that_staff_see(world) == unlinked
    choose(made, "no")
    assert all_that_staff_see(world) == unlinked
    choose(made, "yes")
    choose(made, "yes")
    assert all(now != before for now, before in zip(all_that_staff_see(world), unlinked, strict=True))
    choose(made, "no")
    assert all_that_staff_see(world) == unlinked
    assert list(world.enrolment.consents.values_list("purpose", "subject", "granted")) == [
        ("lab", f"Link {made.pk}: participant p2 of Reading", granted) for granted in (False, True, False)
    ]


def test_agreeing_covers_no_later_link_and_no_other_course(world, study, p2):
    first = link(p2, world.enrolment, is_shared=True)
    add_mapped(later := new_study(world), "q1")
    link(later.participants.get(), world.enrolment)
    assert len(profile(world.staff, world.enrolment)["eye_tracking"]) == 1
    elsewhere = world.other_course.enrolments.create(person=world.student.person, role="student")
    link(p2, elsewhere)
    assert profile(elsewhere, elsewhere)["eye_tracking"] == []
    Link.objects.filter(pk=first.pk).delete()
    link(p2, world.enrolment)
    assert choose(first, "yes").status_code == 404
    assert profile(world.staff, world.enrolment)["eye_tracking"] == []


def test_erasing_a_participant_or_removing_the_study_ends_a_profile(world, study, p2):
    link(p2, world.enrolment, is_shared=True)
    made = link(study.participants.get(code="p3"), world.classmate_enrolment, is_shared=True)
    participants.erase(p2)
    assert row(world)["ability"] is None
    # Four are left, which is too few to hide each other in a range.
    indicators = profile(world.staff, made.enrolment)["eye_tracking"][0]["indicators"]
    assert {each["lowest"] for each in indicators} == {None}
    signed_in(world.staff).post(reverse("profiles:dismiss", args=[world.course.pk, made.admission_id]))
    assert not Link.objects.exists()


def test_another_participants_trial_is_out_of_reach(world, p2):
    link(p2, world.enrolment, is_shared=True)
    client, other = signed_in(world.staff), Trial.objects.get(result__recording__participant__code="p1")
    [(_, scan)] = client.get(page(world.enrolment), {"trial": other.pk}).context["labs"]
    assert scan["trial"].result.recording.participant == p2
    assert client.get(f"{page(world.enrolment)}lab-trials/{other.pk}/picture/").status_code == 404


def test_no_signal_or_no_inference_leaves_measures_but_no_estimate(world, study, p2, settings):
    def counts():
        shown = profile(world.staff, world.enrolment)
        return len(shown["eye_tracking"]), len(shown["estimates"]), row(world)["fnirs"]

    link(p2, world.enrolment, is_shared=True)
    settings.INFERENCE_ALLOWED = False
    assert counts() == (1, 0, None)
    settings.INFERENCE_ALLOWED = True
    Predictor.objects.filter(kind="comprehension").update(has_signal=False)
    assert counts() == (1, 1, None)
    Predictor.objects.update(has_signal=False)
    assert counts() == (1, 0, None)


@pytest.mark.parametrize("label", ["Dyslexia", "has_ADHD", "interest"])
def test_an_estimate_of_a_condition_or_a_state_of_mind_stays_in_the_study(world, p2, label):
    link(p2, world.enrolment, is_shared=True)
    Predictor.objects.update(label_name=label)
    assert (profile(world.staff, world.enrolment)["estimates"], row(world)["ability"]) == ([], None)


def test_the_class_list_counts_answers_ratings_and_shared_gaze(world):
    reading, student = publish_reading(world.course), world.enrolment
    for subject, choice in (("Cats purr", 1), ("The moon", 0)):
        question = ask(reading, subject)
        student.answers.create(question=question, block=question.block, choice=choice)
    student.ratings.create(page=reading, step=4)
    visits = [read(student, reading) for _ in range(3)]
    run_jobs()
    for visit, problems in zip(visits, ([], ["Too slow"]), strict=False):
        VisitResult.objects.filter(visit=visit).update(gaze_quality={"problems": problems})
    assert row(world)["webcam_visits"] is None
    record_choice(student, Purpose.GAZE, True)
    assert (
        row(world).items() >= {"answers": 2, "right_answers": 1, "mean_rating": 4, "webcam_visits": 1}.items()
    )


def test_queries_do_not_grow_with_the_linked_students(world, study):
    def count_queries():
        client, counts = signed_in(world.staff), []
        for path in (listed := class_list(world.enrolment), f"{listed[:-1]}.csv", f"/api{listed}"):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            counts.append(len(queries))
        return counts

    first, *others = study.participants.all()
    link(first, world.enrolment, is_shared=True)
    few = count_queries()
    for participant in others:
        link(participant, join(world.course, participant.code), is_shared=True)
    assert count_queries() == few


def test_the_demo_shares_only_for_simulated_students(world, study):
    world.student.person.is_simulated = True
    world.student.person.save()
    for _ in range(2):
        link_participants(admit(world.course, study).pk)
    assert list(Link.objects.values_list("enrolment", "is_shared")) == [
        (world.enrolment.pk, True),
        (world.classmate_enrolment.pk, None),
    ]
