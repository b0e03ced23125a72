"""One recording, and one of its trials."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, TypeVar

import numpy as np
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from analytics.nirs import iceemdan
from analytics.nirs.concentration import CHROMOPHORE_NAMES, CHROMOPHORES
from analytics.nirs.settings import IMFS, SEGMENTS, STATISTICS, SYMBOLS
from analytics.nirs.trials import stretch
from readsense_site.lab.access import own_study, recordings_of
from readsense_site.lab.models import Recording, Study
from readsense_site.nirs import figures
from readsense_site.nirs.forms import MAX_SEED
from readsense_site.nirs.models import NIRS, Signals
from readsense_site.nirs.preparation import preparation_of
from readsense_site.nirs.signals import channel_haemoglobin
from readsense_site.nirs.trials import recording_trials
from readsense_site.people.accounts import SignedInRequest
from readsense_site.web.live import render_live

Option = TypeVar("Option")


def chosen(
    request: SignedInRequest, name: str, options: Sequence[Option], default: Option | None = None
) -> Option:
    """The option that the address names, or else the default or the first."""
    named = (option for option in options if str(option) == request.GET.get(name))
    return next(named, options[0] if default is None else default)


def own_recording(request: SignedInRequest, study_id: int, recording_id: int) -> tuple[Study, Recording]:
    study = own_study(request.user, study_id)
    return study, get_object_or_404(recordings_of(study, NIRS), pk=recording_id)


def recording_page(request: SignedInRequest, study_id: int, recording_id: int) -> HttpResponse:
    study, recording = own_recording(request, study_id, recording_id)

    def context() -> dict[str, Any]:
        common = {"study": study, "recording": recording, "preparation": preparation_of(study)}
        signals = Signals.objects.filter(recording=recording, recording__state=Recording.State.READY).first()
        if signals is None:
            return common
        trials = recording_trials(study, recording)
        pair = chosen(request, "channel", signals.pairs)
        spans = [one.trial for one in trials]
        return common | {
            "signals": signals,
            "pairs": signals.pairs,
            "pair": pair,
            "channels": signals.quality,
            "trials": trials,
            "figure": figures.signals_figure(channel_haemoglobin(signals, pair), signals.markers, spans),
        }

    return render_live(request, "nirs/recording.html", f"{recording.revision} {recording.state}", context)


def trial_page(request: SignedInRequest, study_id: int, recording_id: int, number: int) -> HttpResponse:
    from analytics.nirs.sax import sax, sax_string, window_statistics

    study, recording = own_recording(request, study_id, recording_id)
    usable = {one.trial.number: one for one in recording_trials(study, recording) if not one.trial.problem}
    if (found := usable.get(number)) is None:
        raise Http404
    pairs = found.signals.pairs
    options = {
        "channel": pairs,
        "chromophore": CHROMOPHORES,
        "imf": IMFS,
        "segments": SEGMENTS,
        "symbols": SYMBOLS,
    }
    defaults = {"imf": 3, "segments": SEGMENTS[-1], "symbols": SYMBOLS[-1]}
    shown: dict[str, Any] = {
        name: chosen(request, name, options[name], defaults.get(name)) for name in options
    }
    seed = request.GET.get("seed", "")[:10]
    shown["seed"] = min(int(seed), MAX_SEED) if seed.isdecimal() else 0
    context = {
        "study": study,
        "recording": recording,
        "found": found,
        "shown": shown,
        "options": options | {"chromophore": CHROMOPHORE_NAMES},
        "chromophore": CHROMOPHORE_NAMES[shown["chromophore"]],
        "previous": max((other for other in usable if other < number), default=None),
        "next": min((other for other in usable if other > number), default=None),
    }
    stretched = stretch(channel_haemoglobin(found.signals, shown["channel"]), found.trial)
    signal = stretched[0, CHROMOPHORES.index(shown["chromophore"])]
    if np.isfinite(signal).all():
        imfs = iceemdan(signal, len(IMFS), seed=shown["seed"])
        word = sax(imfs[shown["imf"] - 1], shown["segments"], shown["symbols"])
        context |= {
            "imfs_figure": figures.imfs_figure(found.trial, signal, imfs, shown["imf"]),
            "word_figure": figures.word_figure(word, ascii_uppercase[: shown["symbols"]]),
            "word": sax_string(word),
            "statistics": dict(zip(STATISTICS, window_statistics(word).tolist(), strict=True)),
        }
    return render(request, "nirs/trial.html", context)
