"""Settings for a site behind a proxy, whose processes share no folder."""

import os
import subprocess
import sys

import pytest
from asgiref.sync import async_to_sync
from django.core.files.base import ContentFile
from django.urls import reverse

from benchmarks.harness import ROOT
from readsense_site.demo.printing import printed
from readsense_site.readings import publishing, uploads
from readsense_site.readings.models import Reading
from readsense_site.server.proxies import BehindProxy
from tests import lab_world
from tests.world import publish_reading, run_jobs


def readsense(*arguments, **environment):
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "readsense_site.settings", **environment}
    command = [sys.executable, ROOT / "manage.py", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "read.example.edu"),
        ("KEEP_VISITS_DAYS", "1y"),
        ("TIME_ZONE", "Mars"),
        ("SECRET_KEY", "secret"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(name, value):
    [line] = readsense("check", **{f"READSENSE_{name}": value}).stderr.splitlines()
    assert line.startswith(f"READSENSE_{name} ")


def test_the_deployment_check_is_clean():
    result = readsense(
        "check", "--deploy", READSENSE_URL="https://readsense.example.edu", DJANGO_ALLOW_ASYNC_UNSAFE=""
    )
    assert (result.stdout, result.stderr) == ("System check identified no issues (0 silenced).\n", "")


def test_another_storage_needs_a_shared_secret_key():
    result = readsense("check", READSENSE_STORAGE="django.core.files.storage.InMemoryStorage")
    assert result.returncode == 1
    assert "READSENSE_SECRET_KEY" in result.stderr


@pytest.mark.parametrize(
    ("peer", "forwarded", "proxies", "client"),
    [
        ("172.18.0.5", "203.0.113.9", 1, "203.0.113.9"),
        ("172.18.0.5", "198.51.100.1, 172.20.1.7", 1, "172.20.1.7"),  # On campus, and claiming otherwise
        ("172.18.0.5", "198.51.100.1, 203.0.113.9:4711, 172.20.0.2", 2, "203.0.113.9"),
        ("172.18.0.5", "[2001:db8::1]:4711", 2, "2001:db8::1"),
        ("172.18.0.5", "unknown", 1, "172.18.0.5"),
        ("203.0.113.9", "198.51.100.1", 1, "203.0.113.9"),
    ],
)
def test_the_client_is_whoever_our_own_proxy_saw(settings, peer, forwarded, proxies, client):
    settings.PROXY_NETWORKS, settings.PROXY_COUNT = ["::1", "172.16.0.0/12"], proxies
    headers = [(b"x-forwarded-for", forwarded.encode()), (b"x-forwarded-proto", b"https")]
    scope = {"type": "websocket", "scheme": "ws", "client": (peer, 1), "headers": headers}

    async def application(*_):
        pass

    async_to_sync(BehindProxy(application))(scope, None, None)
    assert (scope["client"][0], scope["scheme"]) == (client, "wss" if peer.startswith("172") else "ws")


def test_readings_and_lab_files_need_no_local_paths(
    world, client, remote_files, django_capture_on_commit_callbacks
):
    client.force_login(world.instructor)
    pdf = printed("# Tides\n\nThe moon pulls the sea.")
    uploads.submit(world.course, ContentFile(pdf, "tides.pdf"))
    lab_world.add_mapped(study := lab_world.new_study(world), "P1")
    assert study.participants.get().recordings.get().state == "ready"
    version = Reading.objects.get().versions.get()
    assert client.get(reverse("readings:picture", args=[version.folder, "page-1"])).content[8:12] == b"WEBP"
    assert (
        client.get(reverse("readings:original", args=[world.course.pk, version.reading_id, 1])).getvalue()
        == pdf
    )
    text = publish_reading(world.course)
    assert "Cats purr" in client.get(reverse("readings:edit", args=[world.course.pk, text.pk])).text
    with django_capture_on_commit_callbacks(execute=True):
        world.course.delete()
    assert [name for name in remote_files if name.startswith("readings/")] == []


def test_an_upload_cancelled_while_it_is_converted_leaves_no_pictures(world, remote_files, monkeypatch):
    upload = uploads.submit(world.course, ContentFile(printed("# Tides\n\nThe moon."), "tides.pdf"))
    converted = publishing.converted

    def cancelled(*arguments):
        document = converted(*arguments)
        upload.delete()
        return document

    monkeypatch.setattr(publishing, "converted", cancelled)
    run_jobs()
    assert (Reading.objects.count(), remote_files) == (0, {})
