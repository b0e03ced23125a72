"""A process that is killed between the database and the file storage leaves no file for good."""

import io
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from readsense_site.lab import files, participants
from readsense_site.lab.models import LooseFiles, Recording
from readsense_site.privacy.expiry import expire
from tests.lab_world import add_mapped, new_study, stored_files


@pytest.fixture
def study(world, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    add_mapped(study := new_study(world), "ann", "bob")
    return study


def test_an_erased_participants_files_go_although_nothing_ran_after_the_commit(study):
    participants.erase(study.participants.get(code="ann"))  # In a test, no commit comes
    bob = Recording.objects.get()
    assert len(stored_files(study.pk)) > 2
    expire(0)
    assert set(map(str, stored_files(study.pk))) == {bob.file.path, bob.gaze.file.path}
    assert not LooseFiles.objects.exists()


def test_files_stored_ahead_of_rows_that_never_came_go_after_a_day(study, monkeypatch):
    expire(0)
    before = stored_files(study.pk)
    never_ended = files.staged(study.pk)
    unclaimed = never_ended.__enter__()
    Recording.objects.filter(participant__code="ann").update(file=(kept := unclaimed.store(io.BytesIO(b"1"))))
    unclaimed.store(io.BytesIO(b"2"))
    expire(0)
    assert len(stored_files(study.pk)) == len(before) + 2
    later = timezone.now() + timedelta(hours=25)
    monkeypatch.setattr(timezone, "now", lambda: later)
    expire(0)
    assert [path.name for path in stored_files(study.pk) if path not in before] == [Path(kept).name]
    assert set(before) < set(stored_files(study.pk))
