"""Models that were saved in format 1 must go on loading, and go on giving the same estimates."""

import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from analytics.models import KINDS, Dataset, Model, apply

GOLDEN = Path(__file__).with_name("models")


def newcomers(kind, card):
    """Two people's stored inputs."""
    with np.load(GOLDEN / f"{kind}-input.npz") as stored:
        people, trials, values = stored["people"], stored["trials"], stored["values"]
    if card.signal_choice:
        dataset = Dataset(people, trials, device=card.device)
        return dataset.with_signals(values, card.signal_choice.channels, card.acquisition)
    if card.features:
        return Dataset(people, trials, dict(zip(card.features, values.T, strict=True)), device=card.device)
    return Dataset(people, trials, trajectories=values, device=card.device)


def flat(estimates):
    """Every text and number in them."""
    if isinstance(estimates, dict | list):
        parts = [*estimates, *estimates.values()] if isinstance(estimates, dict) else estimates
        return [leaf for part in parts for leaf in flat(part)]
    return [estimates]


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_model_gives_the_estimates_that_it_gave(kind):
    model = Model.from_bytes((GOLDEN / f"{kind}.npz").read_bytes())
    expected = json.loads((GOLDEN / f"{kind}.json").read_text())
    found = {"held_out": model.held_out[:2], "new": apply(model, newcomers(kind, model.card)).estimates}
    assert (model.card.kind, model.card.version) == (kind, 1)
    close = [pytest.approx(leaf, rel=1e-5) if isinstance(leaf, float) else leaf for leaf in flat(expected)]
    assert flat(msgspec.to_builtins(found)) == close
