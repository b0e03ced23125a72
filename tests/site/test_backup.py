"""Backups. With DATABASE_URL set, the round trip crosses from SQLite to PostgreSQL and back."""

import io
import json
import os
import subprocess
import sys
import threading
import zipfile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from benchmarks.harness import ROOT
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.jobs.models import Job
from readsense_site.lab.models import Recording, Upload
from readsense_site.lti import sync
from readsense_site.operations.backup import restoring, saving
from readsense_site.people.models import Person
from readsense_site.results.models import VisitResult
from readsense_site.tracking.tokens import issue_token, token_holder
from tests import lab_world
from tests.lms import ADA, TEACHER, Click, running_lms
from tests.stored_sites import STORED_SITES
from tests.world import make_world, publish_reading

pytestmark = pytest.mark.usefixtures("empty_site")


def run(*arguments):
    call_command(*map(str, arguments), stdout=(printed := io.StringIO()), stderr=printed)
    return printed.getvalue()


def every_row():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def with_nul(name, content):
    return content.replace(b"Stranger", b"Stra\0ger") if name == "tables/people_person" else content


def test_every_row_and_file_survives_a_trip_through_sqlite(tmp_path, settings, remote_files):
    run("restore", rewritten(STORED_SITES[0], tmp_path / "old.zip", with_nul))
    nul = "\ufffd" if connection.vendor == "postgresql" else "\0"
    assert Person.objects.get(user__email="stranger@example.org").name == f"Stra{nul}ger"
    deleted_id = Person.objects.create(name="Left").pk
    Person.objects.filter(pk=deleted_id).delete()
    Person.objects.filter(pk=1).update(name="Zoë\t\\N \\u0000 \"'\r\n🙂")
    Upload.objects.update(table={"z": [0.1 + 0.2, 2**62, None, "\\u0000", "é"], "a": {}})
    rows, files = every_row(), dict(remote_files)
    there, back = tmp_path / "there.zip", tmp_path / "back.zip"
    run("backup", there)
    assert there.stat().st_mode & 0o077 == 0

    elsewhere = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    elsewhere |= {
        "READSENSE_DATA_DIR": str(tmp_path / "pilot"),
        "DJANGO_SETTINGS_MODULE": "readsense_site.settings",
    }
    for command in (["restore", there], ["backup", back]):
        subprocess.run([sys.executable, ROOT / "manage.py", *command], env=elsewhere, check=True)

    call_command("flush", interactive=False)
    remote_files.clear()
    run("restore", back)
    assert every_row() == rows
    assert remote_files == files
    assert settings.SECRET_KEY_FILE.read_text() == settings.SECRET_KEY
    assert VisitResult.objects.filter(gaze_quality__isnull=True).count() == 2  # SQL's null, not JSON's
    assert Person.objects.create(name="New").pk > deleted_id


def test_a_site_in_use_is_not_overwritten(remote_files):
    Person.objects.create(name="Here first")
    with pytest.raises(CommandError, match="not empty: people_person has rows"):
        run("restore", STORED_SITES[0])
    assert (Person.objects.get().name, remote_files) == ("Here first", {})


def test_what_is_no_backup_of_ours_is_named_as_such(tmp_path):
    def from_the_future(name, content):
        if name != "manifest.json":
            return content
        manifest = json.loads(content)
        return json.dumps(manifest | {"migrations": [*manifest["migrations"], ["people", "9999_later"]]})

    (tmp_path / "cut.zip").write_bytes(STORED_SITES[0].read_bytes()[:-100])
    (tmp_path / "other.zip").write_bytes(lab_world.zipped({"notes.txt": "Hello"}))
    rewritten(STORED_SITES[0], tmp_path / "later.zip", from_the_future)
    reasons = {"cut": "damaged", "other": "not a ReadSense backup", "later": "later version", "no": "No such"}
    for name, reason in reasons.items():
        with pytest.raises(CommandError, match=reason):
            run("restore", tmp_path / f"{name}.zip")


def test_a_failed_restore_leaves_the_site_empty_and_files_that_were_there_alone(tmp_path, remote_files):
    with zipfile.ZipFile(STORED_SITES[0]) as archive:
        name = next(name for name in archive.namelist() if name.startswith("files/"))
        remote_files[name.removeprefix("files/")] = archive.read(name)
    rows, files = every_row(), dict(remote_files)
    damaged = rewritten(
        STORED_SITES[0], tmp_path / "bad.zip", lambda name, data: b"" if "tracking_batch" in name else data
    )
    with pytest.raises(CommandError, match="tracking_batch is incomplete"):
        run("restore", damaged)
    assert (every_row(), remote_files) == (rows, files)


def test_a_failed_upgrade_leaves_the_site_empty(monkeypatch, remote_files):
    def fail(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(restoring, "call_command", fail)
    try:
        with pytest.raises(CommandError, match="No space"):
            run("restore", STORED_SITES[0])
        assert (connection.introspection.table_names(), remote_files) == ([], {})
    finally:
        call_command("migrate", verbosity=0)


def meanwhile(monkeypatch, owner, name, write):
    """Another connection writes just before the backup's first call of a function."""
    function, waiting = getattr(owner, name), [write]

    def in_thread():
        waiting.pop()()
        connection.close()

    def interrupted(*arguments):
        if waiting:
            (thread := threading.Thread(target=in_thread)).start()
            thread.join()
        return function(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


def test_a_backup_is_of_one_moment_while_others_write_and_replace_files(monkeypatch, tmp_path):
    study = lab_world.new_study(make_world())
    recordings = study.participants.create(code="P1").recordings
    recordings.create(file=default_storage.save("studies/old", ContentFile(b"old")))
    people = Person.objects.count()

    def replace_file():
        Recording.objects.update(file=default_storage.save("studies/new", ContentFile(b"new")))
        default_storage.delete("studies/old")

    meanwhile(monkeypatch, saving, "_copy", replace_file)
    meanwhile(monkeypatch, saving.tables, "dump", lambda: Person.objects.create(name="Late"))
    run("backup", tmp_path / "site.zip")
    manifest = manifest_of(tmp_path / "site.zip")
    assert (manifest["files"], manifest["lost_files"]) == (["studies/new"], [])
    assert (manifest["tables"]["people_person"]["rows"], Person.objects.count()) == (people, people + 1)


def test_a_lost_file_is_reported_and_a_failed_backup_keeps_the_last(monkeypatch, tmp_path):
    original = publish_reading(make_world().course).reading.versions.get().original
    default_storage.delete(original)
    assert original in run("backup", tmp_path / "site.zip")
    kept = (tmp_path / "site.zip").read_bytes()
    monkeypatch.setattr(saving.tables, "dump", lambda *_: os.stat("/no/such/disk"))  # noqa: PTH116
    with pytest.raises(CommandError, match="No backup was made"):
        run("backup", tmp_path / "site.zip")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("site.zip", kept)]


def test_a_backup_replaces_no_other_kind_of_file(tmp_path):
    (database := tmp_path / "readsense.sqlite3").write_text("rows")
    with pytest.raises(CommandError, match="is not a backup"):
        run("backup", database)
    assert database.read_text() == "rows"


def test_a_token_from_after_the_backup_does_not_pass_to_whoever_gets_its_id_next(tmp_path):
    course = make_world().course
    run("backup", tmp_path / "site.zip")
    lost = enrol(course, Person.objects.create(), Role.ANONYMOUS)
    token = issue_token(lost)
    call_command("flush", interactive=False)
    run("restore", tmp_path / "site.zip")
    assert enrol(course, Person.objects.create(), Role.ANONYMOUS).pk == lost.pk
    assert token_holder(token) is None


def test_a_restored_site_keeps_its_lms_its_key_and_the_launches_that_were_used(tmp_path):
    with running_lms() as lms:
        lms.register()
        page = lms.open(TEACHER)
        teacher = page.client.post(page.request["PATH_INFO"], follow=True).wsgi_request.user
        used = lms.signed_launch(Click(TEACHER), Client())
        Client().post("/lti/launch/", used)
        lms.tool_keys = Client().get("/lti/keys.json").json()
        run("backup", tmp_path / "site.zip")
        call_command("flush", interactive=False)
        run("restore", tmp_path / "site.zip")
        assert "already been used" in Client().post("/lti/launch/", used).text
        assert lms.open(TEACHER).wsgi_request.user == teacher
        lms.members["c-1"] = [TEACHER, ADA]
        sync.run(Job.objects.get(kind=sync.SYNC).key)
    assert Person.objects.filter(name=ADA["name"]).exists()
