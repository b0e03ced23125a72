from django.urls import reverse

from readsense_site.courses.models import Course
from readsense_site.questions.models import Answer
from readsense_site.readings.publishing import publish, revise
from readsense_site.teaching.models import TopicLevel
from readsense_site.terms.copying import SETTINGS, copy_course
from readsense_site.tracking.models import Visit
from tests.world import COURSE_SITE, publish_reading, read, run_jobs


def test_a_copy_has_what_staff_made_and_nothing_of_students(client, world):
    old = world.course
    Course.objects.filter(pk=old.pk).update(offers_gaze=True)
    page = publish_reading(old)
    block = page.blocks.last()
    question = page.questions.create(block=block, text="What pulls?", choices=["Moon", "Cat"], right_choice=0)
    question.answers.create(enrolment=world.enrolment, block=block, choice=1)
    old.topics.filter(pk=block.topic_id).update(name="The sea")
    TopicLevel.objects.create(topic=block.topic, level=2)
    read(world.enrolment, page)
    read(world.enrolment, old.pages.create(origin=COURSE_SITE, path="/grades/student"), [block.as_seen()])
    run_jobs()

    client.force_login(world.instructor)
    client.post(reverse("terms:copy", args=[old.pk]), {"title": "Spring"})
    run_jobs()

    new = Course.objects.get(title="Spring")
    copied = new.pages.get()
    asked = copied.questions.get()
    assert (new.offers_gaze, new.sites.get().origin) == (True, COURSE_SITE)
    assert {new.key, new.join_code, new.signing_secret}.isdisjoint(
        {old.key, old.join_code, old.signing_secret}
    )
    assert [str(topic) for topic in new.topics.all()] == ["Cats", "The sea"]
    assert (asked.text, asked.block.text, asked.block.page) == ("What pulls?", block.text, copied)
    assert asked.block.topic.course == asked.block.topic.heading.page.course == new
    assert asked.block.topic.staff_level.level == 2
    assert new.enrolments.get().person == world.instructor.person
    assert not Visit.objects.filter(page=copied).exists()
    assert Answer.objects.get().question == question


def test_a_copy_starts_at_the_latest_version_and_outlives_the_original(
    world, settings, django_capture_on_commit_callbacks
):
    revise(publish(world.course, "Notes", "Old words."), "New words.")
    new = copy_course(world.course, "Spring", world.instructor.person)
    with django_capture_on_commit_callbacks(execute=True):
        world.course.delete()
    version = new.pages.get().reading.versions.get()
    assert (version.number, [block.text for block in version.blocks()]) == (1, ["New words."])
    assert (settings.MEDIA_ROOT / version.original).read_text() == "New words."


def test_every_field_of_a_course_is_either_copied_or_its_own():
    own = {"id", "title", "key", "join_code", "signing_secret", "removals"}
    assert {field.name for field in Course._meta.fields} == own | set(SETTINGS)
