"""What comes before a run: channels and trials."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from analytics.nirs.labels import LABELINGS
from readsense_site.lab.access import own_study
from readsense_site.lab.progress import progress
from readsense_site.nirs import figures
from readsense_site.nirs.averages import class_averages
from readsense_site.nirs.forms import exclusion_form, preparation_form
from readsense_site.nirs.preparation import preparation_of, prepare
from readsense_site.nirs.readiness import channel_summaries, scalp_pairs
from readsense_site.nirs.trials import study_signals, study_trials
from readsense_site.nirs.views.recordings import chosen
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.live import render_live


def channels(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    signals = study_signals(study)
    summaries = channel_summaries(signals)
    pairs = [summary["pair"] for summary in summaries]
    if request.method == "POST":
        if (form := exclusion_form(study, request.POST)).is_valid():
            prepare(study, **form.cleaned_data)
            messages.success(request, "Saved. New runs leave out the excluded channels.")
        else:
            messages.error(request, "Nothing was saved: the channels have changed. Choose again.")
        return redirect("nirs:channels", study.pk)
    coupling = [{channel.pair: channel.coupling for channel in one.quality} for one in signals]
    names = [one.recording.participant.code for one in signals]
    context = {
        "study": study,
        "channels": summaries,
        "recording_count": len(signals),
        "doubtful": sum(bool(summary["problems"]) for summary in summaries),
        "short": scalp_pairs(signals),
        "excluded": preparation_of(study).excluded_channels,
        "figure": any(summary["coupling"] is not None for summary in summaries)
        and figures.coupling_figure(names, pairs, [[own.get(pair) for pair in pairs] for own in coupling]),
    }
    return render(request, "nirs/channels.html", context)


def trials(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = own_study(request.user, study_id)
    if request.method == "POST" and (form := preparation_form(study, request.POST)).is_valid():
        prepare(study, **form.cleaned_data)
        return redirect("nirs:trials", study.pk)

    def context() -> dict[str, Any]:
        signals = study_signals(study)
        found = study_trials(study, signals)
        usable = [one.trial.duration_s for one in found if not one.trial.problem]
        parts = {
            "study": study,
            "form": preparation_form(study, request.POST or None),
            "preparation": preparation_of(study),
            "progress": progress(study),
            "usable": len(usable),
            "unusable": [one for one in found if one.trial.problem],
        }
        if not usable:
            return parts
        pairs = [summary["pair"] for summary in channel_summaries(signals)]
        labelings = [name for name in LABELINGS if any(one.label(name) is not None for one in found)]
        pair, labeling = (
            chosen(request, "channel", pairs),
            chosen(request, "labeling", labelings[::-1] or ["both"]),
        )
        averages = class_averages(found, pair, labeling)
        return parts | {
            "shortest_s": min(usable),
            "longest_s": max(usable),
            "pairs": pairs,
            "pair": pair,
            "labelings": {name: LABELINGS[name].title for name in labelings},
            "labeling": labeling,
            "figures": {
                name: figures.averages_figure(
                    {label: people[:, index] for label, people in averages.items()}, name
                )
                for index, name in enumerate(["HbO", "HbR"])
            },
        }

    # A run changes the study's revision every second, so this follows only the recordings.
    return render_live(request, "nirs/trials.html", progress(study).recordings_done, context)
