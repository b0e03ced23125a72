"""A deleted course is gone for everyone at once, and from the database once its jobs have run."""

from django.conf import settings as django_settings
from django.urls import reverse

from readsense_site.courses import deleting
from readsense_site.courses.models import Course, Enrolment
from readsense_site.people.models import Person
from readsense_site.readings.publishing import publish
from readsense_site.rosters.codes import use_code
from readsense_site.rosters.models import Entry
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.models import Batch, Visit
from tests.privacy_world import NUMBER, OTHERS, download, everything_stored, full_world, holding
from tests.roster_world import client_of
from tests.site.classroom import call, join, look, markdown
from tests.world import batch, publish_reading, read, run_jobs, start_visit


def test_nothing_of_a_course_shows_after_the_reply_or_is_stored_after_the_jobs(
    world, settings, tmp_path, monkeypatch
):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(deleting, "STUDENTS_PER_JOB", 2)
    kept = read(world.enrolment, publish_reading(world.course))
    made = full_world(world)
    course, marks = made.course, ["Optics", "Lenses", "comets1", "ovane", NUMBER, *OTHERS]
    code = Entry.objects.get(enrolment=made.others[0]).unused_code
    staff, student, researcher = map(client_of, (world.instructor, made.user, world.researcher))
    pages = [(student, path) for path in ("/courses/", "/api/courses/", reverse("privacy:own"))] + [
        (staff, "/courses/"),
        (staff, reverse("dashboards:students", args=[course.pk])),
        (student, made.page.reading.share_link),
        (researcher, reverse("courses:join", args=[course.join_code])),
        (researcher, reverse("profiles:courses", args=[made.study.pk])),
        (client_of(world.administrator), reverse("operations:people", query={"group": "everyone"})),
    ]

    def showing():
        shown = {f"{at} {path}": who.get(path, follow=True).content for at, (who, path) in enumerate(pages)}
        return holding(shown, marks)

    assert len(showing()) == len(pages)
    staff.post(reverse("courses:delete", args=[course.pk]), {"title": " Optics"}, follow=True)
    assert Batch.objects.exclude(visit=kept).exists()
    assert showing() == holding(download(student), marks) == []
    assert use_code(code) is None
    assert call("session", made.page).json()["refused"] == "course"
    run_jobs()
    assert holding(everything_stored(made.study), marks) == []
    assert set(Course.objects.all()) == {world.course, world.other_course}
    assert set(Batch.objects.values_list("visit", flat=True)) == {kept.pk}


def test_a_deleted_pages_visits_are_nobodys_at_once_and_are_gone_after_the_jobs(world, monkeypatch):
    monkeypatch.setattr(deleting, "VISITS_PER_JOB", 2)
    kept = read(world.enrolment, publish_reading(world.course))
    page = publish(world.course, "Lenses", markdown()).page
    for student in (world.enrolment, *(join(world.course, name) for name in "abcd")):
        look(student, page, [5])
    tab = start_visit(world.enrolment, page.path, django_settings.SITE_URL)
    run_jobs()
    people = Person.objects.count()
    deleting.delete_page(page)
    assert list(Visit.objects.filter(enrolment__in=Enrolment.objects.all())) == [kept]
    assert holding(download(client_of(world.student)), ["Lenses", page.path]) == []
    assert ingest(tab, [batch(0)])[0]["refused"] == "consent"
    run_jobs()
    assert (list(Visit.objects.all()), Person.objects.count()) == ([kept], people)
    assert set(Course.objects.all()) == {world.course, world.other_course}
