"""Saved models: downloading one, and taking one into a study from anywhere else."""

import io
from functools import partial

import msgspec
from django.conf import settings
from django.db import transaction
from django.http import HttpResponseBase

from analytics.errors import InputError
from analytics.models.kinds import KINDS
from analytics.models.model import Card, Model
from readsense_site.lab import files
from readsense_site.lab.models import Study
from readsense_site.lab.studies import touch
from readsense_site.predictions import training
from readsense_site.predictions.labels import check_allowed
from readsense_site.predictions.models import NAME_CHARACTERS, Predictor, State
from readsense_site.predictions.places import INFERENCE_OFF, Place, person_fields
from readsense_site.predictions.sources import kinds_in
from readsense_site.web.sent_files import parse_now

MAX_MODEL_BYTES = 50 * 2**20
REQUEST_BYTES = MAX_MODEL_BYTES + 2**16


def upload_model(place: Place, file_name: str, content: bytes) -> Predictor:
    if not settings.INFERENCE_ALLOWED:
        raise InputError(INFERENCE_OFF)
    if len(content) > MAX_MODEL_BYTES:
        raise InputError(f"A model may be up to {MAX_MODEL_BYTES >> 20} MB.")
    card = parse_now(partial(_card_of, content))
    if KINDS[card.kind] not in kinds_in(place):
        raise InputError(f"A model of the kind “{KINDS[card.kind].title}” cannot be used in a {place.sort}.")
    if not (card.has_signal and KINDS[card.kind].unit in card.errors):
        raise InputError("This model has no signal, so it would give no estimates.")
    check_allowed(card.device, card.label)
    with transaction.atomic():
        participants = _own_participants(card)
        model = training.create(
            place,
            card.kind,
            file_name=file_name[:NAME_CHARACTERS],
            label_name=card.label[:NAME_CHARACTERS],
            settings=card.settings.to_json(),
            card=msgspec.to_builtins(card) | {"people": len(card.people)},
            state=State.READY,
            progress=1,
            has_signal=True,
            is_simulated=card.is_simulated,
            saved=content,
        )
        model.participants.set(participants)
    return model


def _card_of(content: bytes) -> Card:
    card = Model.from_bytes(content).card
    if rb"\u0000" in msgspec.json.encode(card):  # Which PostgreSQL cannot store
        raise InputError("This model's description holds characters that are not text.")
    return card


def _own_participants(card: Card) -> list[int]:
    """If it was trained on this site: the people whose erasure must empty this copy too."""
    number = card.source.removeprefix("study:").partition(" ")[0]
    study = Study.objects.filter(pk=number).first() if number.isdecimal() and len(number) < 19 else None
    if study is None or (home := Place(study)).source != card.source:
        return []
    touch(study.pk)
    if not all(key in home.names for key in card.people if not key.startswith("code:")):
        raise InputError("This model learnt from someone who has since been erased. Download it anew.")
    return [person_fields(key)["participant_id"] for key in card.people if key in home.names]


def download(model: Predictor) -> HttpResponseBase:
    if not settings.INFERENCE_ALLOWED:  # The file holds its training people's estimates
        raise InputError(INFERENCE_OFF)
    if not model.saved:
        raise InputError("This model has not been trained.")
    return files.download(io.BytesIO(model.saved), f"{model.kind}-{model.pk}.npz")
