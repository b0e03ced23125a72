"""How far a study has come towards a run, and what to do next."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from analytics.nirs.labels import LABELINGS
from analytics.nirs.quality import ChannelQuality
from readsense_site.lab.models import Study
from readsense_site.nirs.models import Run, Signals
from readsense_site.nirs.preparation import preparation_of
from readsense_site.nirs.trials import study_signals, study_trials
from readsense_site.web.listing import in_natural_order


def readiness(study: Study) -> dict[str, Any]:
    signals, preparation = study_signals(study), preparation_of(study)
    trials = study_trials(study, signals)
    unused = {*preparation.excluded_channels, *scalp_pairs(signals)}
    channels = [one for one in channel_summaries(signals) if one["pair"] not in unused]
    labelings: list[dict[str, Any]] = []
    for name, labeling in LABELINGS.items():
        counts = Counter(trial.label(name) for trial in trials)
        classes = {title: counts[index] for index, title in enumerate(labeling.classes)}
        labelings.append(
            {"name": name, "title": labeling.title, "classes": classes, "trials": sum(classes.values())}
        )
    return {
        "preparation": preparation,
        "channels": len(channels),
        "doubtful_channels": sum(bool(one["problems"]) for one in channels),
        "trials": sum(not one.trial.problem for one in trials),
        "labelled": max(labeling["trials"] for labeling in labelings),
        "labelings": labelings,
        "run": study.nirs_runs.filter(state__in=[Run.State.DONE, Run.State.RUNNING]).first(),
    }


def channel_summaries(signals: list[Signals]) -> list[dict[str, Any]]:
    """Each pair's quality over all recordings, at its worst."""
    by_pair: dict[str, list[ChannelQuality]] = {}
    for channel in (channel for one in signals for channel in one.quality):
        by_pair.setdefault(channel.pair, []).append(channel)
    return [
        {
            "pair": pair,
            "recordings": len(found),
            "distance_mm": found[0].distance_mm,
            "coupling": min((one.coupling for one in found if one.coupling is not None), default=None),
            "saturated_share": max(
                (one.saturated_share for one in found if one.saturated_share is not None), default=None
            ),
            "problems": dict(Counter(problem for one in found for problem in one.problems)),
        }
        for pair, found in sorted(by_pair.items(), key=lambda item: in_natural_order(item[0]))
    ]


def scalp_pairs(signals: Iterable[Signals]) -> set[str]:
    """Short channels see the scalp and not the cortex, so no run takes them while it has others."""
    channels = [channel for one in signals for channel in one.quality]
    short = {channel.pair for channel in channels if channel.is_short}
    return short if any(channel.pair not in short for channel in channels) else set()


def marker_counts(signals: list[Signals]) -> dict[str, int]:
    counts = Counter(name for one in signals for name, *_ in one.markers)
    return {name: counts[name] for name in sorted(counts, key=in_natural_order)}
