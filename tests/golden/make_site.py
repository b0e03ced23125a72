"""Makes a small stored site of simulated people: `python -m tests.golden.make_site tests/golden/NAME.zip`."""

import os
import sys
from unittest import mock

from benchmarks.site import scratch_database


def fill():
    """Some of everything that a site stores."""
    from django.conf import settings
    from django.utils import timezone

    from analytics.simulation.nirs import END, START, SimulatedStudy
    from analytics.simulation.visits import Habit, simulate_reading
    from analytics.simulation.webcam import with_webcam
    from analytics.visit.wire import encode_batch
    from readsense_site.courses.consent import record_choice
    from readsense_site.courses.models import Purpose
    from readsense_site.demo import course, questions, roster
    from readsense_site.nirs import answers
    from readsense_site.nirs.planning import start_run
    from readsense_site.nirs.preparation import prepare
    from readsense_site.people.models import Person
    from readsense_site.predictions import sheets
    from readsense_site.predictions.places import Place
    from readsense_site.predictions.sources import sheet_key
    from readsense_site.tracking.ingest import ingest
    from tests import lab_world, models_world, nirs_world, profile_world
    from tests.world import agree, make_world, read, run_jobs, start_visit

    world = make_world()
    Person.objects.update(is_simulated=True)
    text = (settings.PACKAGE_DIR / "demo" / "readings" / "1-sampling.md").read_text("utf-8")
    page = course.host(world.course, text, as_pdf=False)
    printed = course.host(world.course, "# Tides\n\nThe moon pulls the sea, twice a day.", as_pdf=True)
    questions.add_questions(page)
    for student in (world.enrolment, world.classmate_enrolment):
        read(student, page, habit=Habit.SKIMMER, seed=student.pk)
        questions.rate_and_answer(student, page, list(page.blocks.all()), timezone.now())
    world.course.offers_gaze = True
    world.course.save()
    record_choice(agree(world.enrolment), Purpose.GAZE, True)
    reading = simulate_reading([block.as_seen() for block in printed.blocks.order_by("pk")], Habit.CAREFUL, 0)
    visit = start_visit(world.enrolment, printed.path, settings.SITE_URL)
    ingest(visit, map(encode_batch, with_webcam(reading, 0, 60, 25)))
    roster.add_roster(world.course, world.student)

    eyes = lab_world.new_study(world)
    lab_world.add(eyes, {"words.csv": lab_world.word_table("Cats", "purr", "softly")})
    lab_world.add(eyes, {"sim01.asc": b"\n".join(lab_world.asc().splitlines()[:1500])})
    lab_world.add_mapped(eyes, "P01")
    profile_world.link(eyes.participants.get(code="P01"), world.enrolment, is_shared=True)
    columns = sheets.Columns("participant", trial="text", label="score", features=["speed", "looks_back"])
    table = sheets.open_table(models_world.feature_table(people=16))
    sheets.import_table(Place(eyes), "features.csv", table, columns, save=True)
    models_world.trained(eyes, "ability", *[sheet_key(eyes.sheets.get())] * 2)

    brains = lab_world.new_study(world)
    prepare(brains, start_markers=[START], end_marker=END)
    with mock.patch("analytics.simulation.nirs.REST_S", 2):  # Most of a file would be rest
        recordings, given = nirs_world.simulated_files(SimulatedStudy(4, 5, channels=1, reading_s=(5, 6)))
    lab_world.add(brains, recordings)
    answers.store(brains, answers.preview_table(brains, answers.open_table(given)))
    start_run(brains, **nirs_world.ONE_VIEW)
    type(eyes).objects.update(is_simulated=True)
    run_jobs()


if __name__ == "__main__":
    os.environ["READSENSE_SECRET_KEY"] = "the-public-key-of-a-test-fixture"
    with scratch_database():
        from django.core.management import call_command

        fill()
        call_command("backup", sys.argv[1])
