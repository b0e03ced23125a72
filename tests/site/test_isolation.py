"""A parser that crashes, hangs or takes all memory costs only its own file."""

import ctypes
import gzip
import os
import signal
import time
from functools import partial
from pathlib import Path

import psutil
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from analytics.errors import InputError
from analytics.formats.table import read_table
from benchmarks.site import eventually
from readsense_site.readings.uploads import submit
from readsense_site.web.isolation import Caps, isolated
from readsense_site.web.sent_files import read_sent_table
from tests.lab_world import add, asc, new_study, states
from tests.roster_world import CLASS_LIST, client_of, preview
from tests.world import run_jobs


def crash(*_, **__):
    ctypes.string_at(0)


def swell():
    return len([b"x" * 2**24 + bytes([n]) for n in range(120)])


def spin():
    while True:
        pass


def count(progress):
    progress(0.5)
    return os.getpid()


@pytest.mark.parametrize(
    ("parse", "cause"),
    [
        (crash, "stopped unexpectedly"),
        (partial(divmod, 1, 0), "stopped unexpectedly"),
        (swell, "over 512.0\xa0MB of memory"),
        (partial(bytearray, 2**60), "of memory"),
        (spin, "takes over 2 seconds"),
    ],
)
def test_a_failing_parser_gives_its_cause_and_the_next_one_works(parse, cause):
    with pytest.raises(InputError, match=cause):
        isolated(parse, Caps(2**29, 2))
    shares = []
    assert isolated(count, Caps(2**29, 10), shares.append) != os.getpid()
    assert shares == [0.5]


def test_a_parser_that_waits_for_ever_is_stopped():
    with pytest.raises(InputError, match="takes over"):
        isolated(partial(time.sleep, 3600), Caps(2**29, 1))


@pytest.mark.parametrize("parse", [Path("/nowhere").read_bytes, partial(signal.raise_signal, signal.SIGTERM)])
def test_an_outage_is_not_blamed_on_the_file(parse):
    with pytest.raises(OSError, match=r"No such file|stopped from outside"):
        isolated(parse, Caps(2**29, 10))


def test_a_gzipped_table_is_held_to_the_limit_unpacked():
    table = b"a,b\n" + b"1,2\n" * 2**18
    with pytest.raises(InputError, match="up to 1 MB"):
        read_sent_table(read_table, gzip.compress(table), 2**20)
    assert len(read_sent_table(read_table, gzip.compress(table[:-4]), 2**20)) == 2**18 - 1


def test_a_crash_in_a_preview_is_told_on_the_page(world, monkeypatch):
    monkeypatch.setattr("analytics.formats.read_gradebook", crash)
    assert "stopped unexpectedly" in preview(world.instructor, world.course, CLASS_LIST).text


def test_a_crash_on_a_lab_file_is_told_on_the_page_and_spares_the_next(world, monkeypatch):
    study = new_study(world)
    with monkeypatch.context() as patch:
        patch.setattr("readsense_site.lab.importing._recognise_and_read", crash)
        add(study, {"a.asc": asc(1)})
    add(study, {"b.asc": asc(2)})
    assert states(study) == {"a.asc": "failed", "b.asc": "imported"}
    page = client_of(world.researcher).get(reverse("lab:files", args=[study.pk]))
    assert "stopped unexpectedly" in page.text


def test_a_crash_on_a_reading_is_told_on_the_page(world, monkeypatch):
    monkeypatch.setattr("analytics.documents.conversion.convert", crash)
    submit(world.course, ContentFile(b"Text", "notes.txt"))
    run_jobs()
    page = client_of(world.instructor).get(reverse("readings:list", args=[world.course.pk]))
    assert "stopped unexpectedly" in page.text


def test_the_fork_server_ends_when_idle_and_comes_back_for_the_next_file(monkeypatch):
    monkeypatch.setattr("readsense_site.web.fork_server.IDLE_S", 0.2)
    server_id = isolated(os.getppid, Caps(2**29, 10))
    isolated(partial(time.sleep, 0.5), Caps(2**29, 10))
    server = psutil.Process(server_id)
    assert server.status() != psutil.STATUS_ZOMBIE
    eventually(lambda: server.status() == psutil.STATUS_ZOMBIE)
    monkeypatch.undo()
    assert isolated(os.getppid, Caps(2**29, 10)) != server_id
