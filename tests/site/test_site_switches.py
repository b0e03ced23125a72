"""Each switch is turned off over data that exists already, and every address of the course is tried."""

import re

from django.urls import reverse

from readsense_site.courses import changes
from readsense_site.jobs import outbox
from readsense_site.privacy.expiry import EXPIRE_JOB
from readsense_site.results.models import StudentSummary, VisitResult
from readsense_site.results.students import update_student
from readsense_site.tracking.models import Visit
from tests.models_world import reading_class, trained
from tests.roster_world import client_of
from tests.site.test_permissions import ROUTES
from tests.world import run_jobs

VOLATILE = re.compile(rb'name="csrfmiddlewaretoken" value="\w+"|data-revision="[^"]*"')


def every_answer(world, student, model):
    application = model.applications.get()
    ids = {
        "course_id": world.course.pk,
        "student_id": student.pk,
        "page_id": student.visits.get().page_id,
        "visit_id": student.visits.get().pk,
        "topic_id": world.course.topics.first().pk,
        "model_id": model.pk,
        "application_id": application.pk,
    }
    routes = {name: keys for name, keys in ROUTES.items() if "course_id" in keys and set(keys) <= set(ids)}
    answers = {}
    for role, user in {"staff": world.instructor, "student": student.person.user}.items():
        client = client_of(user)
        for name, keys in routes.items():
            if role == "staff" or "student_id" in keys:
                response = client.get(reverse(name, kwargs={key: ids[key] for key in keys}))
                answers[role, name] = VOLATILE.sub(b"", response.getvalue())
    return answers


def differing(one, other):
    return sorted(key for key in one if one[key] != other[key])


def test_with_a_switch_off_no_answer_depends_on_what_it_forbids(world, settings):
    world.course.offers_gaze = True
    world.course.save()
    student = reading_class(world.course, cameras=20)[0]
    model = trained(world.course, "behaviour", "behaviour", "ratings")
    assert (model.uses_gaze, model.has_signal) == (True, True)
    both_on = every_answer(world, student, model)

    settings.INFERENCE_ALLOWED = False
    hidden = every_answer(world, student, model)
    update_student(student)
    summary = StudentSummary.objects.get(enrolment=student)
    assert (summary.areas, summary.main_topic_id) == ([], None)
    StudentSummary.objects.update(areas=[], main_topic_id=None, topics={"0": [1, 1, 1]})
    model.applications.get().estimates.update(value=99)
    assert differing(hidden, every_answer(world, student, model)) == []
    assert len(differing(hidden, both_on)) > 10
    settings.INFERENCE_ALLOWED = True
    changes.resume()
    run_jobs()
    assert StudentSummary.objects.get(enrolment=student).areas

    settings.CAMERA_ALLOWED = False
    outbox.enqueue(EXPIRE_JOB, [0])
    run_jobs()
    model.refresh_from_db()
    assert (model.uses_gaze, model.state) == (False, "ready")
    hidden = every_answer(world, student, model)
    VisitResult.objects.update(gaze_tally=None, gaze_quality=None)
    student.visits.get().page.summaries.update(gaze_tally=None)
    assert differing(hidden, every_answer(world, student, model)) == []
    Visit.objects.filter(enrolment=student).update(revision=99)
    update_student(student)
    assert VisitResult.objects.get(visit__enrolment=student).gaze_quality is None
