import time

import pytest
from django.test import Client
from django.urls import reverse

from readsense_site.courses.groups import set_sections
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.jobs.models import Job
from readsense_site.lti import fetching, names_and_roles, sync
from readsense_site.lti.configuration import ROSTER_SCOPE
from readsense_site.lti.models import Context, Platform
from readsense_site.people.models import Person
from readsense_site.predictions.models import Sheet
from readsense_site.privacy.erasure import erase
from readsense_site.rosters import accounts, importing
from readsense_site.rosters.models import Entry
from tests.lms import ADA, BEN, CLAIM, CY, INSTRUCTOR, TEACHER, member, running_lms
from tests.world import publish_reading, read


def run_sync(lms, *members):
    lms.members["c-1"] = list(members)
    sync.run(Context.objects.get().pk)
    return Context.objects.get().sync_error


def places(course):
    return sorted((str(each), each.role) for each in course.enrolments.all())


def import_roster(course, text):
    gradebook = importing.read_gradebook(text.encode())
    rows = dict.fromkeys(range(len(gradebook.students)), importing.TAKE)
    return importing.import_gradebook(course, gradebook, importing.Choices(rows, [0], [0]))


def place_of(response, course):
    return course.enrolments.get(person=response.wsgi_request.user.person)


def test_a_sync_leaves_out_someone_who_was_erased_until_they_come_back_themselves(lms, course):
    run_sync(lms, TEACHER, ADA, BEN)
    erase(Person.objects.get(name="Ada Lindqvist").pk)
    assert run_sync(lms, TEACHER, ADA, BEN) == ""
    assert [name for name, _ in places(course)] == ["Ben Ito", "Tess Okoye"]
    assert not Person.objects.filter(name="Ada Lindqvist").exists()
    place = place_of(lms.open(ADA), course)
    run_sync(lms, TEACHER, ADA, BEN)
    assert not course.enrolments.get(pk=place.pk).lms_member.has_left


def test_a_sync_follows_pages_outlives_its_token_and_asks_for_no_grades(lms, course):
    assert Job.objects.get(kind=sync.SYNC).not_before_s <= time.time()
    Job.objects.all().delete()
    expiries = [(401, "Expired")]
    lms.interfere = lambda request: request.get_data.get("page") == "2" and expiries and expiries.pop()
    others = [member("o-1", "Olive", "Mentor"), member("s-9", "Dropped", status="Inactive")]
    assert run_sync(lms, TEACHER, ADA, BEN, *others, member("t-2", "Tom", "Instructor")) == ""
    assert places(course) == [
        ("Ada Lindqvist", Role.STUDENT),
        ("Ben Ito", Role.STUDENT),
        ("Tess Okoye", Role.STAFF),
        ("Tom", Role.STAFF),
    ]
    assert [request.form["scope"] for request in lms.requests if request.form] == [ROSTER_SCOPE] * 2
    assert not [request for request in lms.requests if "grades" in request.path]
    assert Job.objects.get(kind=sync.SYNC).not_before_s == pytest.approx(time.time() + 86_400, abs=60)
    assert not course.enrolments.filter(shares_activity__isnull=False).exists()
    outcome = import_roster(course, "Name,Student ID,Essay\nA. Lindqvist,01001,7\n")
    assert (outcome.added, outcome.updated) == (0, 1)


def test_a_failed_sync_removes_nobody_and_says_why(lms, course, monkeypatch):
    monkeypatch.setattr(names_and_roles, "PAGE_TIMEOUT_S", 2)
    monkeypatch.setattr(fetching, "MAX_REPLY_BYTES", 50_000)
    run_sync(lms, TEACHER, ADA, BEN, CY)
    before, synced_at = places(course), Context.objects.get().synced_at
    with running_lms() as elsewhere:
        faults = {
            "HTTP 500": lambda: (500, "Oops"),
            "HTTP 401": lambda: (401, "Expired"),
            "HTTP 302": lambda: (302, "", {"Location": elsewhere.url}),
            "could not be read": lambda: (200, "<html>Maintenance"),
            "missing required field": lambda: (200, {"error": "none"}),
            "another course": lambda: (200, {"members": [], "context": {"id": "c-2"}}),
            "another site": lambda: (200, {"members": []}, {"Link": f'<{elsewhere.url}/x>; rel="next"'}),
            "come to an end": lambda: (200, {"members": [], "next": "?limit=2"}),
            "more than": lambda: (200, " " * 60_000),
            "broke off": lambda: (200, {"members": []}, {"Content-Length": "999"}),
            "did not answer": lambda: time.sleep(2.5) or (200, ""),
        }
        for reason, fault in faults.items():
            lms.interfere = lambda request, fault=fault: "page" in request.get_data and fault()
            assert reason in run_sync(lms, TEACHER, ADA, BEN)
        assert elsewhere.requests == []
    lms.interfere = lambda request: None
    assert "nobody on it" in run_sync(lms)
    lms.interfere = lambda request: (403, "No")
    assert "refused an access token" in run_sync(lms, TEACHER)
    assert (places(course), Context.objects.get().synced_at) == (before, synced_at)
    assert "refused an access token" in lms.teacher.get(reverse("lti:course", args=[course.pk])).text
    assert "could not be synced" in lms.teacher.get(reverse("dashboards:students", args=[course.pk])).text


def test_leaving_ends_rights_at_once_but_data_goes_only_when_staff_say_so(
    lms, course, world, django_capture_on_commit_callbacks
):
    enrol(course, world.student.person, Role.STUDENT)
    run_sync(lms, TEACHER, ADA, BEN, CY)
    ada = course.enrolments.get(person__name=ADA["name"])
    read(ada, publish_reading(course))
    with django_capture_on_commit_callbacks(execute=True):
        run_sync(lms, CY | {"roles": [INSTRUCTOR]})
    assert Entry.objects.get().enrolment == ada
    assert places(course) == [
        (ADA["name"], Role.STUDENT),
        (CY["name"], Role.STAFF),
        ("Student", Role.STUDENT),
    ]
    assert not Person.objects.filter(name=BEN["name"]).exists()
    status = reverse("lti:course", args=[course.pk])
    assert lms.teacher.get(status).status_code == 404
    run_sync(lms, TEACHER, ADA)
    assert "left the LMS course" not in lms.teacher.get(status).text
    removal = reverse("lti:remove_leaver", args=[course.pk, ada.pk])
    assert lms.teacher.post(removal).status_code == 404
    run_sync(lms, TEACHER)
    assert "1 left the LMS course" in lms.teacher.get(status).text
    assert ada.visits.count() == 1
    lms.teacher.post(removal)
    assert not ada.visits.exists()


def test_someone_who_launches_during_a_sync_is_not_removed_by_it(lms, course, monkeypatch):
    def slow_list(*_):
        lms.open(BEN)
        return fetch(*_)

    fetch = sync.fetch_participants
    monkeypatch.setattr(sync, "fetch_participants", slow_list)
    run_sync(lms, TEACHER, ADA)
    assert len(places(course)) == 3


def test_a_listed_student_is_found_by_a_stable_id_and_their_code_stops_working(lms, course):
    import_roster(course, "Name,Student ID,Canvas id,Essay\nLindqvist A,1001,,7\nB Ito,,55,8\n")
    ada, ben = Entry.objects.order_by("pk")
    with_code = Client()
    with_code.post(reverse("rosters:code"), {"code": ada.unused_code})
    read(ada.enrolment, publish_reading(course))
    assert place_of(lms.open(ADA), course) == ada.enrolment
    assert ada.enrolment.visits.count() == 1
    assert with_code.get("/courses/").status_code == 302
    assert "is wrong" in Client().post(reverse("rosters:code"), {"code": ada.unused_code}).text
    assert place_of(lms.open(member("s-2", "Ben"), custom={"user_id": 55}), course) == ben.enrolment
    assert place_of(lms.open(CY | {"lis_person_sourcedid": "1001"}), course) != ada.enrolment


def test_a_name_never_matches_and_an_address_only_without_a_better_id(lms, course):
    import_roster(course, "Name,Student ID,Email\nBen Ito,77,ben@example.org\nC Moreau,,cy@example.org\n")
    ben, cy = Entry.objects.order_by("pk")
    namesake = member("s-2", "Ben Ito", email="ben@example.org")
    run_sync(lms, TEACHER, namesake, CY | {"email": "Cy@example.org"})
    assert course.enrolments.get(person__name=CY["name"]) == cy.enrolment
    assert course.enrolments.filter(person__name="Ben Ito").count() == 2
    # The id arrives later, and the two become one.
    run_sync(lms, TEACHER, namesake | {"lis_person_sourcedid": "77"}, CY)
    merged = place_of(lms.open(namesake), course)
    assert (merged.roster_entry, course.enrolments.count()) == (ben, 3)


@pytest.mark.parametrize("signs_in", [True, False])
def test_an_id_alone_never_opens_what_an_account_has_read(lms, course, world, signs_in):
    import_roster(course, "Name,Student ID\nAda,1001\n")
    accounts.connect(Entry.objects.get(), world.student)
    earlier = Entry.objects.get().enrolment
    read(earlier, publish_reading(course))
    run_sync(lms, TEACHER, ADA)
    assert course.enrolments.count() == 2
    asked = lms.open(ADA)
    assert "Sign in to that account" in asked.text
    asked.client.force_login(world.student if signs_in else world.stranger)
    response = asked.client.post(asked.request["PATH_INFO"], {"take": ""}, follow=True)
    place = place_of(response, course)
    assert response.wsgi_request.user.is_from_lms
    assert (place.visits.count(), place.roster_entry.name) == (int(signs_in), "Ada")
    assert earlier.visits.count() == 1
    assert world.student.person.enrolments.filter(course=world.course).exists()


def test_a_student_who_types_a_classmates_number_into_their_profile_does_not_get_that_place(lms, course):
    import_roster(course, "Name,Student ID,Essay\nAda,1001,7\n")
    ada, pretender = Entry.objects.get().enrolment, BEN | {"lis_person_sourcedid": "1001"}
    run_sync(lms, TEACHER, ADA, pretender)
    lms.open(pretender)
    assert Entry.objects.get().enrolment == ada
    assert not hasattr(course.enrolments.get(pk=ada.pk).person, "user")


@pytest.mark.parametrize("comes_by", ["launch", "sync"])
def test_by_default_a_number_alone_claims_no_place_now_or_at_a_later_import(lms, course, comes_by):
    Platform.objects.update(has_locked_numbers=Platform().has_locked_numbers)
    rows = "Name,Student ID,Email,Essay\nAda,1001,ada@example.org,7\nAbsent,2001,,9\n"
    import_roster(course, rows)
    people = [
        BEN | {"lis_person_sourcedid": "2001", "email": "ben@example.org"},
        CY | {"lis_person_sourcedid": "2002", "email": "cy@example.org"},
        ADA | {"email": "ada@example.org"},
    ]
    if comes_by == "sync":
        run_sync(lms, TEACHER, *people)
    for person in people:
        lms.open(person)
    import_roster(course, f"{rows}Late,2002,,3\n")
    with_scores = Entry.objects.exclude(scores={}).values_list(
        "name", "enrolment__person__user__person__name"
    )
    assert dict(with_scores) == {"Ada": ADA["name"], "Absent": None, "Late": None}


def test_a_student_whose_number_is_not_enough_gets_their_place_with_its_code(lms, course):
    Platform.objects.update(has_locked_numbers=False)
    import_roster(course, "Name,Student ID,Essay\nA. L.,1001,7\n")
    browser = lms.open(ADA | {"email": "ada@example.org"}).client
    browser.post(reverse("rosters:code"), {"code": Entry.objects.get().unused_code})
    assert place_of(browser.post(reverse("rosters:finish")), course) == Entry.objects.get().enrolment


def test_imported_labels_outlast_a_students_leaving(lms, course):
    run_sync(lms, TEACHER, ADA)
    sheet = Sheet.objects.create(course=course, name="Exam")
    sheet.rows.create(enrolment=course.enrolments.get(role=Role.STUDENT), numbers={})
    run_sync(lms, TEACHER)
    assert sheet.rows.get().enrolment.lms_member.has_left


def in_canvas(who, sections="[]", is_limited=False):
    """As Canvas has it: a class list gives each member's custom parameters only if asked with `rlid`."""
    custom = {"sections": sections, "section_limited": is_limited}
    return who | {"message": [{f"{CLAIM}custom": custom}]}, custom


@pytest.mark.parametrize("is_limited", [True, "true"])
def test_an_assistant_who_is_limited_to_a_section_sees_no_students(lms, course, is_limited):
    assistant, students = member("t-2", "Tom", INSTRUCTOR), reverse("dashboards:students", args=[course.pk])
    listed, custom = in_canvas(assistant, is_limited=is_limited)
    for takes_effect in (lambda: lms.open(assistant, custom=custom), lambda: run_sync(lms, TEACHER, listed)):
        browser = lms.open(assistant, custom=in_canvas(assistant)[1]).client
        assert browser.get(students).status_code == 200
        takes_effect()
        assert browser.get(students).status_code == 404
    assert "limits you to a section" in lms.open(assistant, custom=custom).text
    assert lms.open(assistant, custom=custom, is_choosing=True).resolver_match.view_name == "lti:choose"
    assert places(course) == [(TEACHER["name"], Role.STAFF)]
    assert lms.open(ADA, custom=custom).status_code == 200


def test_sections_follow_canvas_and_those_from_a_roster_stay(lms, course):
    def sections():
        return sorted(course.sections.values_list("students__person__name", "name"))

    ada = place_of(lms.open(ADA, custom=in_canvas(ADA, '["Mon, 9:00"]')[1]), course)
    assert sections() == [(ADA["name"], "Mon, 9:00")]
    set_sections(course, {ada.pk: ["Mon, 9:00", "Project A"]})
    run_sync(lms, TEACHER, in_canvas(ADA, '["Tue"]')[0], in_canvas(BEN, '["Tue", "Lab"]')[0])
    expected = [(ADA["name"], "Project A"), (ADA["name"], "Tue"), (BEN["name"], "Lab"), (BEN["name"], "Tue")]
    assert sections() == expected
    assert {each.get_data.get("rlid") for each in lms.requests if "Members" in each.path} == {"c-1"}
    run_sync(lms, TEACHER, ADA, in_canvas(BEN, "$com.instructure.User.sectionNames")[0])
    assert sections() == expected
