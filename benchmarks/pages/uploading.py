"""Each upload format, from sending the file to the real server until its result is there."""

import io
import tempfile
import time
import zipfile
from pathlib import Path

from django.core.files.base import ContentFile
from django.urls import reverse

from benchmarks.pages import inputs
from benchmarks.pages.calls import Call, Caller, add_accounts
from benchmarks.site import eventually, running_site
from readsense_site.courses import changes
from readsense_site.courses.members import create_course
from readsense_site.jobs import outbox
from readsense_site.lab import studies
from readsense_site.lab.progress import progress
from readsense_site.people.models import User


def measure(data: Path, seed: int) -> dict[str, float]:
    """In seconds. The first of each kind also waits for a worker to load its libraries."""
    add_accounts()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        real, made = inputs.real_files(data), inputs.simulated_files(folder, seed)
        simulated = {inputs.label(path, f"simulated {path.suffix}"): path for path in sorted(made.values())}
        lab = (
            real["gaze"] | real["nirs"] | {key: path for key, path in simulated.items() if ".csv" not in key}
        )
        lists = real["gradebook"] | real["roster"] | real["quiz_attempts"]
        lists |= {key: path for key, path in simulated.items() if ".csv" in key}
        readings = {
            inputs.label(path, f"reading {path.suffix}"): path for path in inputs.readings(folder, seed)
        }
        with running_site() as site:
            eventually(lambda: not outbox.pending(changes.WARM_UP).exists(), timeout_s=300)
            caller, times_s = Caller(site), {}
            for files, send in ((lab, add_to_study), (lists, preview_class_list), (readings, add_reading)):
                for key, path in files.items():
                    file, began_s = as_dropped(path), time.perf_counter()
                    send(caller, file)
                    times_s[key] = time.perf_counter() - began_s
    return times_s


def as_dropped(path: Path) -> "ContentFile[bytes]":
    """A folder, or a BIDS file with its sidecars, goes as a zip."""
    folder = path.parent if ".tsv" in path.suffixes and any(path.parent.glob("*.json")) else path
    if folder.is_file():
        return ContentFile(path.read_bytes(), path.name)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for member in folder.iterdir():
            archive.write(member, member.name)
    return ContentFile(content.getvalue(), f"{path.name}.zip")


def add_to_study(caller: Caller, file: "ContentFile[bytes]") -> None:
    """Until each recording's indicators, or its haemoglobin and channel quality, are stored."""
    study = studies.create_study("Uploads", User.objects.get(is_researcher=True).person)
    caller.send(Call("", "researcher", reverse("lab:api_uploads", args=[study.pk]), "POST", {"files": file}))
    eventually(lambda: not progress(study).is_busy, timeout_s=300)
    if (done := progress(study)).recordings <= done.recordings_failed:
        raise RuntimeError(f"{file.name} gave no result: {done}")


def preview_class_list(caller: Caller, file: "ContentFile[bytes]") -> None:
    course = create_course("Uploads", User.objects.get(is_instructor=True).person)
    sent = Call("", "instructor", reverse("rosters:upload", args=[course.pk]), "POST", {"file": file})
    if caller.send(sent).status != 200:
        raise RuntimeError(f"{file.name} gave no preview")


def add_reading(caller: Caller, file: "ContentFile[bytes]") -> None:
    course = create_course("Uploads", User.objects.get(is_instructor=True).person)
    caller.send(Call("", "instructor", reverse("readings:list", args=[course.pk]), "POST", {"file": file}))
    eventually(lambda: not course.reading_uploads.filter(error="").exists(), timeout_s=300)
    if not course.pages.exists():
        raise RuntimeError(
            f"{file.name} gave no reading: {[each.error for each in course.reading_uploads.all()]}"
        )
