"""A small simulated study, which goes through the same upload, jobs and run as a real one."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from django.db import transaction

from analytics.simulation.nirs import END, START, SimulatedStudy
from readsense_site.lab import studies, uploads
from readsense_site.lab.models import Study
from readsense_site.lab.progress import progress
from readsense_site.nirs import answers
from readsense_site.nirs.planning import start_run
from readsense_site.nirs.preparation import prepare
from readsense_site.people.models import User

SIMULATION = SimulatedStudy(people=6, trials=14, channels=4, reading_s=(25, 60))
AWAITS_RUN = "nirs_demo_awaits_run"


def create_demo_study(researcher: User) -> Study:
    """Returns once the files are stored; workers then read them and start the run."""
    study = studies.create_study("Comprehension from fNIRS", researcher.person, is_simulated=True)
    study.settings[AWAITS_RUN] = True
    study.save()
    prepare(study, start_markers=[START], end_marker=END)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as opened:
        paths, _ = SIMULATION.write(Path(folder))
        uploads.receive(study, [(path.name, opened.enter_context(path.open("rb"))) for path in paths])
    return study


def start_run_when_ready(recording_id: int) -> None:
    """Does nothing unless this was the last of the demo's recordings to be converted."""
    waiting = Study.objects.filter(participants__recordings=recording_id, settings__has_key=AWAITS_RUN)
    if (study := waiting.first()) is None or progress(study).is_busy:
        return
    given = [answer for _, own in SIMULATION.participants() for answer in own]
    with transaction.atomic():
        studies.touch(study.pk)
        if study := waiting.first():
            del study.settings[AWAITS_RUN]
            study.save(update_fields=["settings"])
            answers.store(study, answers.match(study, given))
            start_run(study)
