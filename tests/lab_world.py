"""Studies and files for the tests of the lab app."""

import io
import zipfile
from functools import cache
from pathlib import Path

from django.conf import settings
from PIL import Image

from analytics.simulation.lab_gaze import simulate_study
from readsense_site.lab import uploads
from readsense_site.lab.mappings import remember_mapping
from readsense_site.lab.studies import create_study
from tests.world import run_jobs

FIXATION_COLUMNS = {
    "rows": "fixations",
    "participant": "who",
    "stimulus": "page",
    "time": "start",
    "duration": "dur",
    "x": "x",
    "y": "y",
    "time_unit": "ms",
    "unit": "px",
}


@cache
def simulated():
    return simulate_study(participants=2)


def simulated_files():
    return {name: text.encode() for name, text in simulated().files().items()}


def asc(number=1):
    return simulated_files()[f"sim{number:02}.asc"]


def fixation_table(*people, duration_ms=200):
    """Each person reads the three words of `WORDS`, and then looks back at the first."""
    rows = [
        f"{who},story,{300 * n},{duration_ms},{x},120"
        for who in people
        for n, x in enumerate([150, 250, 350, 150])
    ]
    return "\n".join(["who,page,start,dur,x,y", *rows]).encode()


def word_table(*words):
    rows = [f"story,{word},{100 * n},100,{100 * n + 100},140" for n, word in enumerate(words, 1)]
    return "\n".join(["stimulus,word,left,top,right,bottom", *rows]).encode()


def png(width=400, height=200):
    Image.new("RGB", (width, height), "white").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def new_study(world):
    return create_study("Reading", world.researcher.person)


def add(study, files):
    """Uploads files and runs the jobs that follow."""
    receipt = uploads.receive(study, [(name, io.BytesIO(content)) for name, content in files.items()])
    run_jobs()
    return receipt


def add_mapped(study, *people, name="table.csv"):
    add(study, {name: fixation_table(*people)})
    remember_mapping(study.uploads.get(path=name), "gaze", FIXATION_COLUMNS)
    run_jobs()


def states(study):
    return dict(study.uploads.values_list("path", "state"))


def codes(study):
    return list(study.participants.values_list("code", flat=True))


def stored_files(study_id):
    return sorted(Path(settings.MEDIA_ROOT, "studies", str(study_id)).glob("*"))
