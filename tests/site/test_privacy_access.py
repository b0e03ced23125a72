import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from readsense_site.lab.participants import rename
from readsense_site.people.api_tokens import replace_api_token
from readsense_site.predictions.models import Sheet
from readsense_site.privacy.access_log import logged_by
from readsense_site.privacy.models import Access
from readsense_site.rosters.accounts import connect
from tests.lab_world import add_mapped, new_study
from tests.profile_world import link
from tests.roster_world import client_of, entry_of, import_file
from tests.site.test_permissions import ROUTES, TABLES
from tests.world import publish_reading, read, run_jobs

ABOUT_ONE_PERSON = {"student_id", "participant_id", "recording_id", "visit_id", "entry_id", "estimate_id"}
WHOLE_PLACE = {"rosters:replace_code", "course_models:neighbours"}  # The second shows several students


def test_a_route_about_one_person_is_logged_as_theirs():
    personal = {name for name, ids in ROUTES.items() if ABOUT_ONE_PERSON & set(ids)} - WHOLE_PLACE
    assert len(personal) > 30
    assert [
        name for name in personal if logged_by(name, ROUTES[name]) in (None, "course_id", "study_id")
    ] == []


@pytest.mark.parametrize(
    "table", ["courses", "readings", "results", "rosters", "teaching", "lab", "profiles"]
)
def test_staff_see_no_name_or_code_without_a_line_in_the_log(table, world):
    world.student.person.name = "Zebulon"
    world.student.person.save()
    arguments, unlogged = TABLES[table].arguments(world), []
    for role in ("instructor", "researcher"):
        client = client_of(getattr(world, role))
        for name in [name for name, allowed in TABLES[table].ALLOWED.items() if role in allowed]:
            Access.objects.all().delete()
            response = client.get(reverse(name, kwargs={key: arguments[key] for key in ROUTES[name]}))
            is_personal = ABOUT_ONE_PERSON & set(ROUTES[name]) or any(
                mark in response.getvalue() for mark in (b"Zebulon", b">p1<", b'"p1"', b"\np1,")
            )
            if response.status_code == 200 and is_personal and not Access.objects.exists():
                unlogged.append(name)
    assert unlogged == []


def test_a_student_sees_who_looked_at_them_once_an_hour_and_nothing_about_classmates(world):
    read(world.enrolment, publish_reading(world.course))
    add_mapped(study := new_study(world), "ann", "bob")
    link(study.participants.get(code="ann"), world.enrolment)
    staff, student, course = (
        client_of(world.instructor),
        client_of(world.student),
        f"/courses/{world.course.pk}",
    )
    own = f"{course}/students/{world.enrolment.pk}/"
    run_jobs()
    student.get(own)
    client_of(world.stranger).get(own)
    revision = staff.get(own).context["revision"]
    for sent, queries in ((revision, 0), ("older", 1), ("older", 1)):
        with CaptureQueriesContext(connection) as made:
            staff.get(own, headers={"X-Revision": sent})
        assert sum("privacy_access" in query["sql"] for query in made) == queries
    staff.get(f"{own}visits.csv")
    staff.get(f"{course}/students.csv")
    staff.get(f"{course}/students/{world.classmate_enrolment.pk}/")
    staff.get(f"{course}/settings/")
    Client().get(
        f"/api{own}profile/", headers={"Authorization": f"Bearer {replace_api_token(world.instructor)}"}
    )
    for participant in study.participants.all():
        client_of(world.researcher).get(
            reverse("lab:gaze_recording", args=[study.pk, participant.recordings.get().pk])
        )
    looks = student.get(reverse("privacy:own")).context["looks"]
    assert [(look.who, look.how, look.what, look.covers) for look in reversed(looks)] == [
        ("Instructor", "Viewed", "Reading results", "One person"),
        ("Instructor", "Downloaded", "Visits", "One person"),
        ("Instructor", "Downloaded", "Reading results", "Whole class"),
        ("Instructor", "Fetched by a program", "Profile", "One person"),
        ("Researcher", "Viewed", "Recordings", "One person"),
    ]


def test_the_log_and_imported_labels_follow_a_student_to_their_own_account(world):
    import_file(world)
    entry = entry_of("Ada Roe")
    client_of(world.instructor).get(f"/courses/{world.course.pk}/students/{entry.enrolment_id}/")
    sheet = Sheet.objects.create(course=world.course, name="Exam")
    sheet.rows.create(enrolment=entry.enrolment, label=71, numbers={})
    connect(entry, world.stranger)
    looks = client_of(world.stranger).get(reverse("privacy:own"), {"personal": ""}).context["looks"]
    assert [(look.who, look.what) for look in looks] == [("Instructor", "Reading results")]
    assert sheet.rows.get().enrolment.person == world.stranger.person


def test_the_log_outlasts_the_merging_of_two_participants(world):
    add_mapped(study := new_study(world), "ann", "anne")
    anne = study.participants.get(code="anne")
    client_of(world.researcher).get(reverse("lab:gaze_recording", args=[study.pk, anne.recordings.get().pk]))
    rename(anne, "ann", may_merge=True)
    assert Access.objects.get().participant.code == "ann"
