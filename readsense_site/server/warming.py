"""Loads what requests would otherwise load one by one, while someone waits and every socket stalls."""

import importlib

from django.conf import settings
from django.template.loader import get_template
from django.urls import reverse

from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.simulation.webcam import sample_batches
from analytics.visit import Visit
from analytics.visit.wire import check_batch
from readsense_site.web.fork_server import fork_server
from readsense_site.web.views import gzipped_plotly

# Pages import these late, so that other commands start without Polars.
LATE_MODULES = ("readsense_site.lab.gaze.trials", "readsense_site.lab.gaze.exports", "analytics.nirs.sax")


def warm_web_process() -> None:
    reverse("health")
    fork_server.start()  # It loads the parsers beside us
    templates = settings.ASSETS_DIR / "templates"
    for path in templates.rglob("*.html"):
        get_template(str(path.relative_to(templates)))
    for name in LATE_MODULES:
        importlib.import_module(name)
    gzipped_plotly()
    batches = sample_batches()
    check_batch(batches[0])
    analyse_gaze(Visit.from_batches(batches))
