"""Training under the rule for every model: people held out, beside baselines, and tested by shuffling."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from analytics.evaluation.significance import MAX_P_VALUE, Verdict, permutation_p_value
from analytics.models import report as reports
from analytics.models.applying import fingerprints
from analytics.models.dataset import Dataset
from analytics.models.features import required_features
from analytics.models.kinds import Unit, kind_named
from analytics.models.methods.method import Findings, Method
from analytics.models.model import Card, Model, Records
from analytics.models.report import Report
from analytics.models.settings import Settings

Progress = Callable[[float, str], object]

ENOUGH_LOSSES = 10  # to shuffled labels, after which the test's outcome is settled
EVALUATION_SHARE = 0.2  # of the work, for showing progress


class Trained(NamedTuple):
    report: Report
    model: Model


def train(
    kind: str, dataset: Dataset, settings: Settings | None = None, progress: Progress | None = None
) -> Trained:
    """`progress` is told the share done and what is being done, many times a second."""
    chosen = kind_named(kind)
    return train_by(chosen.method(chosen, dataset, settings or Settings()), progress)


def train_by(method: Method, progress: Progress | None = None) -> Trained:
    tell = progress or (lambda share, text: None)
    # The matrices are small, so that more threads only get in each other's way.
    with threadpool_limits(1):
        findings = method.evaluate(lambda done: tell(done * EVALUATION_SHARE, "Testing on people held out"))
        p_values, shuffled = _permutation_test(method, tell)
        verdicts = {
            unit: Verdict(float(errors.model.mean()), float(errors.guess.mean()), p_values.get(unit, np.nan))
            for unit, errors in findings.errors.items()
        }
        model = _model(method, findings, verdicts)
    tell(1.0, "Done")
    return Trained(_report(method, findings, verdicts, shuffled), model)


def _permutation_test(method: Method, tell: Progress) -> tuple[dict[Unit, float], list[float]]:
    """Each unit's p, and the headline's error ratios on shuffled labels. A lost cause is given up early."""
    count, headline = method.settings.shuffles, method.kind.unit
    if not count:
        return {}, []
    ratios = method.ratios()
    true, runs, losses = next(ratios), [], 0
    for shuffled in ratios:
        runs.append(shuffled)
        losses += runs[-1][headline] <= true[headline]
        tell(EVALUATION_SHARE + (1 - EVALUATION_SHARE) * len(runs) / count, "Trying shuffled labels")
        if losses >= max(ENOUGH_LOSSES, MAX_P_VALUE * (count + 1)):
            break
    p_values = {unit: permutation_p_value(true[unit], np.array([r[unit] for r in runs])) for unit in true}
    return p_values, [run[headline] for run in runs]


def _model(method: Method, findings: Findings, verdicts: dict[Unit, Verdict]) -> Model:
    dataset, has_signal = method.dataset, verdicts[method.kind.unit].has_signal
    errors = {unit: verdict.error for unit, verdict in verdicts.items() if has_signal and verdict.has_signal}
    card = Card(
        kind=method.kind.name,
        label=dataset.label_name,
        device=dataset.device,
        source=dataset.source,
        settings=method.settings,
        features=method.features,
        required_features=required_features(dataset, method.features) if method.features else [],
        passages=method.passages,
        classes=method.classes,
        people=method.names.tolist(),
        has_signal=has_signal,
        errors=errors,
        covariates=[name for name in dataset.covariates if name in method.features],
        acquisition=dataset.acquisition,
        signal_choice=method.signal_choice,
        is_simulated=dataset.is_simulated,
    )
    estimates = [
        replace(estimate, error=errors[unit], held_out=True)
        for estimate in findings.estimates
        if (unit := "person" if estimate.trial is None else "trial") in errors
    ]
    learned = {name: np.asarray(value) for name, value in vars(method.fitted).items() if name.endswith("_")}
    return Model(card, Records(estimates, fingerprints(dataset, card)), learned | findings.arrays)


def _report(
    method: Method, findings: Findings, verdicts: dict[Unit, Verdict], shuffled: list[float]
) -> Report:
    kind, dataset = method.kind, method.dataset
    verdict = verdicts[kind.unit]
    levels = {unit: _level(method, findings, unit, one) for unit, one in verdicts.items()}
    notes = list(method.notes)
    if findings.errors[kind.unit].reading_time is None:
        notes.append("The data has no reading times, so that baseline is missing.")
    if verdict.has_signal:
        matched = [b["name"] for b in levels[kind.unit]["baselines"] if b["error"] <= verdict.error]
        notes += [f"A baseline does at least as well as the model: {name}." for name in matched]
        withheld = {"person": "people as a whole", "trial": "single texts"}
        weak = [withheld[unit] for unit, one in verdicts.items() if not one.has_signal]
        notes += [f"There is no signal for {what}, so they get no estimates." for what in weak]
    test = reports.chart(
        "shuffles",
        "The same model on shuffled labels",
        "histogram",
        ("Error, as a share of the error of guessing", "Shuffles"),
        {"Shuffled labels": (shuffled, None)},
        f"With the true labels the share is {1 - verdict.error_cut:.2f}.",
    )
    return reports.plain(
        {
            "kind": kind.name,
            "title": kind.title,
            "summary": reports.summary(verdict, dataset.label_name, kind.classifies),
            "measure": "Share classed wrongly" if kind.classifies else "Mean absolute error",
            "unit": kind.unit,
            **levels[kind.unit],
            "levels": levels,
            "shuffles": len(shuffled),
            "protocol": findings.protocol,
            "people": method.names.size,
            "trials": len(dataset),
            "label": dataset.label_name,
            "device": dataset.device,
            "features": method.features,
            "classes": method.classes,
            "settings": {name: getattr(method.settings, name) for name in kind.settings},
            "notes": notes,
            "figures": findings.figures,
            "tables": findings.tables,
            "charts": [*findings.charts, *[test] * bool(shuffled)],
        }
    )


def _level(method: Method, findings: Findings, unit: Unit, verdict: Verdict) -> Report:
    errors, classifies = findings.errors[unit], method.kind.classifies
    ceiling = 1 if classifies else np.inf
    guess = ("majority", "The commonest class") if classifies else ("mean", "The mean")
    baselines = [
        (*guess, errors.guess),
        ("reading_time", "Reading time alone", errors.reading_time),
        ("simple", method.simple_model, errors.simple),
    ]
    return {
        **reports.score(errors.model, errors.people, ceiling),
        "has_signal": verdict.has_signal,
        "error_cut": verdict.error_cut,
        "p_value": verdict.p_value,
        "baselines": [
            {"key": key, "name": name, **reports.score(values, errors.people, ceiling)}
            for key, name, values in baselines
            if values is not None
        ],
    }
