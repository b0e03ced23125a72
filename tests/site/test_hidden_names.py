"""A page's address or title, and so its topics' names, can name a student or give away an answer."""

from dataclasses import replace

import pytest

from readsense_site.courses.members import remove
from readsense_site.courses.models import Topic
from readsense_site.terms.copying import copy_course
from tests.site.test_results import NOTES, snapshot
from tests.world import COURSE_SITE, agree, read, run_jobs


@pytest.fixture
def own_page(world):
    """One that only the classmate has opened, beside one that the student has."""
    read(world.enrolment, world.course.pages.create(origin=COURSE_SITE, path="/notes"), NOTES)
    page = world.course.pages.create(origin=COURSE_SITE, path="/marks/SECRET")
    read(world.classmate_enrolment, page, [*NOTES[:3], replace(NOTES[3], topic="SECRET resit")])
    run_jobs()
    return page


def showing_secret(client, world, user, paths):
    run_jobs()
    client.force_login(user)
    return [path for path in paths if "SECRET" in client.get(path.format(f"courses/{world.course.pk}")).text]


def test_a_student_gets_no_topic_name_from_a_classmates_page_or_a_snapshot(client, world, own_page):
    staff_view = [*NOTES, replace(NOTES[1], text_hash=9, topic="SECRET answer")]
    client.post(snapshot(client, world, staff_view, ["Text"] * 5)["preview_url"], {"accept": ""})
    own = f"{{}}/students/{world.enrolment.pk}/"
    paths = [f"/{own}", f"/api/{own}", f"/api/{own}guidance/"]
    assert showing_secret(client, world, world.student, paths) == []
    classmates = [f"/{{}}/students/{world.classmate_enrolment.pk}/"]
    assert showing_secret(client, world, world.classmate, classmates) == classmates


def test_staff_lose_a_page_that_only_a_withdrawn_student_opened(client, world, own_page):
    notes = world.course.pages.first()
    tails = ["", "pages.csv", "topics/", "topics/levels/", "interests.csv", "questions/"]
    tails += [f"pages/{own_page.pk}/", f"pages/{notes.pk}/topics/"]
    tails += [f"topics/{pk}/" for pk in world.course.topics.values_list("pk", flat=True)]
    paths = [*(f"/{{}}/{tail}" for tail in tails), "/api/{}/pages/", "/api/{}/topics/"]
    assert showing_secret(client, world, world.instructor, paths) == paths
    agree(world.classmate_enrolment, False)
    assert showing_secret(client, world, world.instructor, paths) == []
    for tail in ("", "readers/", "who-read/"):
        assert client.get(f"/api/courses/{world.course.pk}/pages/{own_page.pk}/{tail}").status_code == 404


def test_next_terms_copy_has_no_topic_from_a_students_own_page(world, own_page):
    assert not copy_course(world.course, "Next", world.instructor.person).topics.exists()


def test_a_page_that_only_a_removed_student_opened_goes_with_them(world, own_page):
    named = world.course.pages.create(origin=COURSE_SITE, path="/named", title="Named by staff")
    for page in (named, world.course.pages.first()):
        read(world.classmate_enrolment, page, NOTES)
    remove(world.classmate_enrolment)
    run_jobs()
    assert [page.path for page in world.course.pages.all()] == ["/notes", "/named"]
    assert not [topic for topic in Topic.objects.all() if "SECRET" in str(topic)]
