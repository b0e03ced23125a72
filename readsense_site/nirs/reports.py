"""What a run adds to its model's report: how it was run, and each trial's held-out class."""

from dataclasses import dataclass
from typing import Any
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


@dataclass
class HeldOutPrediction:
    """What a report's error is counted from, signal or not. It is no estimate, and reaches no profile."""

    participant: str
    recording: int
    trial: int
    text: str
    duration_s: float
    label: str
    prediction: str
    vote_share: float
    fold: int


def held_out(run: Run) -> list[HeldOutPrediction]:
    """Each trial's class, as predicted by the fold that held its participant out."""
    classes = LABELINGS[run.parameters["labeling"]].classes
    trials = run.trials.all() if settings.INFERENCE_ALLOWED else run.trials.none()
    return [
        HeldOutPrediction(
            participant=trial.code,
            recording=trial.recording_id,
            trial=trial.number,
            text=trial.text,
            duration_s=trial.end_s - trial.start_s,
            label=classes[trial.label],
            prediction=classes[trial.vote_shares.index(max(trial.vote_shares))],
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
    final, columns = run.report["figures"]["final"], ("participant", "trial", "text", "label", "prediction")
    view = {name: final[name] for name in View._fields}
    return panel | {
        "is_outdated": planning.is_outdated(run),
        "listing": listing(request, held_out(run), [*columns, "vote_share"], per_page=30),
        "trial_query": urlencode({**view, "channel": final["channels"][0], "seed": run.parameters["seed"]}),
    }


def download(run: Run) -> HttpResponseBase:
    from readsense_site.nirs import exports  # which loads Polars

    return files.download(exports.export(run), f"fnirs-run-{run.number}.zip", "application/zip")
