"""What a run adds to its model's report: how it was run, and each trial's held-out class."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest, HttpResponseBase

from analytics.nirs.decomposition import METHODS
from analytics.nirs.labels import LABELINGS
from analytics.nirs.settings import View
from readsense_site.lab import files
from readsense_site.nirs import planning, runs
from readsense_site.nirs.models import Run
from readsense_site.web.listing import listing


class Estimate(NamedTuple):
    participant: str
    recording: int
    trial: int
    text: str
    duration_s: float
    label: str
    estimate: str
    vote_share: float
    fold: int


def estimates(run: Run, participant_ids: Iterable[int] | None = None) -> list[Estimate]:
    """Each trial's class, as estimated by the fold that held its participant out."""
    classes = LABELINGS[run.parameters["labeling"]].classes
    trials = run.trials.all() if settings.INFERENCE_ALLOWED else run.trials.none()
    if participant_ids is not None:
        trials = trials.filter(recording__participant__in=participant_ids)
    return [
        Estimate(
            participant=trial.code,
            recording=trial.recording_id,
            trial=trial.number,
            text=trial.text,
            duration_s=trial.end_s - trial.start_s,
            label=classes[trial.label],
            estimate=classes[trial.vote_shares.index(max(trial.vote_shares))],
            vote_share=max(trial.vote_shares),
            fold=trial.fold + 1,
        )
        for trial in trials.annotate(code=F("recording__participant__code")).values_list(named=True)
        if trial.vote_shares and trial.fold is not None
    ]


def summary(run: Run) -> str:
    labeling, method = LABELINGS[run.parameters["labeling"]], METHODS[run.parameters["method"]]
    return f"{labeling.title}; {method}; seed {run.parameters['seed']}"


def run_panel(request: HttpRequest, run: Run) -> dict[str, Any]:
    """For nirs/progress.html and nirs/run.html, which the model's page includes."""
    panel = {"run": run, "run_summary": summary(run), "progress": runs.progress_of(run)}
    if run.report is None:
        return panel
    final, columns = run.report["figures"]["final"], ("participant", "trial", "text", "label", "estimate")
    view = {name: final[name] for name in View._fields}
    return panel | {
        "is_outdated": planning.is_outdated(run),
        "listing": listing(request, estimates(run), [*columns, "vote_share"], per_page=30),
        "trial_query": urlencode({**view, "channel": final["channels"][0], "seed": run.parameters["seed"]}),
    }


def download(run: Run) -> HttpResponseBase:
    from readsense_site.nirs import exports  # which loads Polars

    return files.download(exports.export(run), f"fnirs-run-{run.number}.zip", "application/zip")
