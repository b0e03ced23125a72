"""A saved model's estimates for a dataset."""

import zlib
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from analytics.errors import InputError
from analytics.models.dataset import Dataset
from analytics.models.estimates import Estimate
from analytics.models.features import listed, measured_rows
from analytics.models.kinds import kind_named
from analytics.models.model import Card, Model
from analytics.nirs.acquisition import Acquisition


class Applied(NamedTuple):
    estimates: list[Estimate]
    skipped: dict[str, str]  # for each person with no estimate, why


def apply(model: Model, dataset: Dataset) -> Applied:
    """Whatever the model was trained on gets its held-out estimate, never a fitted one."""
    card = model.card
    _check_fit(card, dataset)
    known = _training_people(model, dataset)
    usable = dataset.select(_usable_rows(card, dataset))
    method = kind_named(card.kind).method
    fresh, reasons = method.estimate(model, usable, known) if len(usable) else ([], {})
    rows = {(e.person, e.trial): row for row, e in enumerate(model.records.estimates) if e.person in known}
    estimates = []
    for estimate in fresh:
        error = card.errors.get("person" if estimate.trial is None else "trial")
        if error is not None:
            row = rows.get((estimate.person, estimate.trial))
            estimates.append(replace(estimate, error=error) if row is None else model.held_out_estimate(row))
    estimated = {estimate.person for estimate in estimates}
    lacking = "Too many of the model's features are unavailable for this person."
    skipped = {person: reasons.get(person, lacking) for person in dataset.people if person not in estimated}
    return Applied(estimates, skipped)


def fingerprints(dataset: Dataset, card: Card) -> list[int]:
    """A checksum of each row's person and values, to about six digits."""
    if card.signal_choice:
        values = dataset.signals_in(card.signal_choice.channels)["trend"]
    else:
        values = dataset.matrix(card.features) if card.features else np.asarray(dataset.trajectories)
    return [
        zlib.crc32(row.tobytes(), zlib.crc32(person.encode())) << 16 | zlib.crc32(person.encode()) >> 16
        for person, row in zip(dataset.people, np.nan_to_num(values).astype(np.float32), strict=True)
    ]


def misfit(card: Card, acquisition: Acquisition) -> str:
    """Why the model cannot take such fNIRS signals. Empty if it can."""
    if not (card.acquisition and card.signal_choice):
        return "This model does not take fNIRS signals."
    return card.acquisition.misfit(acquisition, card.signal_choice.channels)


def _check_fit(card: Card, dataset: Dataset) -> None:
    if not card.has_signal:
        cause = "has no signal" if card.settings.shuffles else "was trained without the permutation test"
        raise InputError(f"This model {cause}, so it gives no estimates.")
    if not len(dataset):
        raise InputError("There is no data to apply the model to.")
    if kind_named(card.kind).needs_trajectories and dataset.trajectories is None:
        raise InputError("This model takes pointer trajectories, and the data has none.")
    if dataset.device != card.device:
        raise InputError(
            f"The model was trained on “{card.device}” data and this is “{dataset.device}” data. "
            "Measures from different classes of device are not comparable."
        )
    if card.signal_choice:
        dataset.signals_in(card.signal_choice.channels)
    if dataset.acquisition and (reason := misfit(card, dataset.acquisition)):
        raise InputError(reason)
    if lacking := [name for name in card.required_features if np.isnan(dataset.matrix([name])).all()]:
        raise InputError(f"The model needs {listed(lacking)}, which this data lacks.")


def _usable_rows(card: Card, dataset: Dataset) -> np.ndarray:
    if not card.features:
        return np.ones(len(dataset), bool)
    enough = np.isfinite(dataset.matrix(card.required_features or card.features)).mean(axis=1) >= 0.5
    return enough & measured_rows(dataset, card.features)


def _training_people(model: Model, dataset: Dataset) -> set[str]:
    """P01 of another study is someone else, unless the data itself shows otherwise."""
    if dataset.source and dataset.source == model.card.source:
        return set(dataset.people) & set(model.card.people)
    seen, prints = set(model.records.fingerprints), fingerprints(dataset, model.card)
    return {person for person, one in zip(dataset.people, prints, strict=True) if one in seen}
