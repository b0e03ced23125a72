"""Every site that an earlier version stored must restore, migrate and open."""

import html
import io
import re
import zipfile
from collections import Counter
from urllib.parse import urljoin, urlsplit

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db.models import JSONField
from django.test import Client
from django.urls import resolve

from readsense_site.lab.models import GazeResult, Trial
from readsense_site.nirs.models import Answer, ChannelFeatures, RunTrial, Signals
from readsense_site.operations.backup.manifest import read_manifest
from readsense_site.operations.recomputing import stages, wait_for_jobs
from readsense_site.people.models import User
from readsense_site.predictions.models import Estimate, Predictor
from readsense_site.tracking.models import Batch
from tests.stored_sites import STORED_SITES
from tests.world import run_jobs

PAGES_PER_ROUTE = 2
SOME_ROUTES = {
    "instructor": {"dashboards:student", "dashboards:page", "readings:read", "readings:picture"},
    "student": {"dashboards:student", "readings:read"},
    "researcher": {"lab:gaze_recording", "nirs:recording", "study_models:model"},
    "administrator": {"operations:status", "operations:person"},
}
DERIVED = [
    *apps.get_app_config("results").get_models(),
    *(apps.get_model("teaching", name) for name in ("Outcome", "Outline")),
    *(GazeResult, Trial, Signals, ChannelFeatures, Estimate),
]
NOT_RESULTS = {"id", "updated_at", "result_id", "file"}


@pytest.fixture(params=STORED_SITES, ids=lambda path: path.stem)
def stored(request, empty_site, settings):
    settings.KEEP_VISITS_DAYS = 36_500
    call_command("restore", request.param, stdout=io.StringIO())
    run_jobs()  # Any that a migration asked for
    with zipfile.ZipFile(request.param) as archive:
        return read_manifest(archive)


def open_every_page(role):
    """Follows links and pictures from the front page, and gives the routes that it met."""
    (client := Client()).force_login(User.objects.get(email=f"{role}@example.org"))
    waiting, seen, routes = ["/"], set(), Counter()
    while waiting:
        if (url := waiting.pop()) in seen or re.match(r"\w+:|/(static|plotly|api|accounts)", url):
            continue
        seen.add(url)
        match = resolve(urlsplit(url).path)
        route = (match.view_name, match.kwargs.get("study_id"))
        if routes[route] == PAGES_PER_ROUTE:
            continue
        routes[route] += 1
        response = client.get(url)
        assert response.status_code in (200, 302), f"{role}: {url}"
        content = response.getvalue().decode(errors="replace")
        links = re.findall(r'(?:href|src)="([^"#]+)', content) if "html" in response["Content-Type"] else []
        waiting += [urljoin(url, html.unescape(link)) for link in [*links, response.get("Location", "")]]
    return {name for name, _ in routes}


def results(files):
    def rows(model):
        fields = [field for field in model._meta.fields if field.attname not in NOT_RESULTS]
        keys = [field.attname for field in fields if not isinstance(field, JSONField)]
        return list(model.objects.order_by(*keys).values(*(field.attname for field in fields)))

    def arrays(row):
        with zipfile.ZipFile(io.BytesIO(files[row.file.name])) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return {model.__name__: rows(model) for model in (*DERIVED, Predictor, RunTrial)} | {
        "files": [
            arrays(row) for model in (GazeResult, Signals) for row in model.objects.order_by("recording")
        ]
    }


def recompute():
    for _ in stages():
        wait_for_jobs(run_jobs)


def test_a_stored_site_opens_and_its_results_can_be_made_again(stored, remote_files):
    assert Batch.objects.count() == stored.tables["tracking_batch"].rows > 0
    assert sorted(remote_files) == sorted(stored.files)
    call_command("adduser", "administrator@example.org", "--administrator", stdout=io.StringIO())
    for role, routes in SOME_ROUTES.items():
        assert routes - open_every_page(role) == set()

    estimates = dict(Estimate.objects.exclude(code="").values_list("code", "value"))
    recompute()  # Today's methods may differ from those of the stored results, but its model must still work
    assert dict(Estimate.objects.exclude(code="").values_list("code", "value")) == pytest.approx(estimates)
    before = results(remote_files)
    assert [name for name, rows in before.items() if not rows] == []
    for model in DERIVED:
        model.objects.all().delete()
    RunTrial.objects.update(fold=None, vote_shares=None)
    apps.get_model("courses", "Topic").objects.update(centre=None, radius=None)
    recompute()
    after = results(remote_files)
    for row in (*before["Predictor"], *after["Predictor"]):
        del row["revision"]
    for name in before:
        assert after[name] == before[name], name

    Answer.objects.first().delete()  # The run could not be made again now, so it stays
    recompute()
    assert results(remote_files)["ChannelFeatures"] == before["ChannelFeatures"]
    assert results(remote_files)["RunTrial"] == before["RunTrial"]
