"""Trials' features, which are worked out once and kept for every run and model that needs the same."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.nirs import Haemoglobin, haemoglobin
from analytics.nirs.features import FEATURES, FEATURES_VERSION, trial_features
from analytics.nirs.trials import Trial, stretch
from readsense_site.lab.models import Recording
from readsense_site.nirs.models import ChannelFeatures
from readsense_site.nirs.preparation import PREPROCESSING
from readsense_site.nirs.signals import digest_of, stored_recording

INPUTS_GONE = "A recording was deleted, moved or read anew after this began. Train again."


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def recipe_of(recording_id: int, measurements_digest: str, trial: Trial, parameters: dict[str, Any]) -> str:
    """A digest of all that a trial's features depend on."""
    settings = [parameters[name] for name in (*PREPROCESSING, "method", "seed")]
    span_s = float(trial.start_s), float(trial.end_s)
    return digest(FEATURES_VERSION, recording_id, measurements_digest, *span_s, settings)


def missing_pairs(recipes: Collection[str], pairs: Sequence[str]) -> dict[str, list[str]]:
    """For each recipe, those of the pairs that have not been decomposed."""
    known = defaultdict(set)
    for recipe, pair in ChannelFeatures.objects.filter(recipe__in=recipes).values_list("recipe", "pair"):
        known[recipe].add(pair)
    return {recipe: [pair for pair in pairs if pair not in known[recipe]] for recipe in recipes}


def decompose(
    recording: Recording, span: Trial, recipe: str, pairs: Sequence[str], parameters: dict[str, Any]
) -> list[ChannelFeatures]:
    """Not saved."""
    if not pairs:
        return []
    preprocessing = json.dumps({name: parameters[name] for name in PREPROCESSING})
    measured, converted = _converted(recording, recording.file.name, preprocessing)
    if recipe != recipe_of(recording.pk, measured, span, parameters):
        raise InputError(INPUTS_GONE)
    wanted = stretch(converted, span)[[converted.pairs.index(pair) for pair in pairs]]
    features = trial_features(wanted, parameters["method"], parameters["seed"])
    return [
        ChannelFeatures(recording=recording, recipe=recipe, pair=pair, values=values.tobytes())
        for pair, values in zip(pairs, features, strict=True)
    ]


@lru_cache(maxsize=2)
def _converted(recording: Recording, file_name: str, preprocessing: str) -> tuple[str, Haemoglobin]:
    """Kept, since a recording's trials come one after another. A new reading has a new `file_name`."""
    measured = stored_recording(recording)
    return digest_of(measured), haemoglobin(measured, **json.loads(preprocessing))


def stored_features(recipes: Sequence[str], pairs: Sequence[str]) -> np.ndarray:
    """(trials, channels) of FEATURES."""
    features = np.zeros((len(recipes), len(pairs)), FEATURES)
    rows = {recipe: index for index, recipe in enumerate(recipes)}
    columns = {pair: index for index, pair in enumerate(pairs)}
    stored = ChannelFeatures.objects.filter(recipe__in=rows, pair__in=columns)
    found = 0
    for recipe, pair, values in stored.values_list("recipe", "pair", "values").iterator():
        features[rows[recipe], columns[pair]] = np.frombuffer(values, FEATURES)[0]
        found += 1
    if found < features.size:
        raise InputError(INPUTS_GONE)
    return features
