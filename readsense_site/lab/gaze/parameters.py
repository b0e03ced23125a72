"""The analysis parameters of a study, and of a recording that has its own."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
from django.db import transaction

from analytics.gaze.geometry import PHYSICAL_FIELDS, PIXEL_FIELDS
from analytics.gaze.parameters import Parameters
from readsense_site.lab.access import recordings_of
from readsense_site.lab.gaze import GAZE
from readsense_site.lab.models import GazeResult, Recording, Study
from readsense_site.lab.recordings import reanalyse
from readsense_site.lab.studies import touch


def study_parameters(study: Study) -> Parameters:
    return Parameters.from_json(study.settings.get(GAZE, {"screen_fills_gaps": True}))


def recording_parameters(recording: Recording) -> Parameters:
    if recording.settings:
        return Parameters.from_json(recording.settings)
    return study_parameters(recording.participant.study)


def own_to_be(recording: Recording, results: Sequence[GazeResult]) -> Parameters:
    """Where its own parameters start from: the study's, with the screen that it was analysed with."""
    current = recording_parameters(recording)
    if recording.settings or not results:
        return current
    used = {name: results[0].parameters["screen"][name] for name in (*PIXEL_FIELDS, *PHYSICAL_FIELDS)}
    return msgspec.structs.replace(current, screen=replace(current.screen, **used), screen_fills_gaps=False)


@transaction.atomic
def set_study_parameters(study: Study, parameters: Parameters) -> None:
    touch(study.pk)
    study.refresh_from_db(fields=["settings"])
    study.settings[GAZE] = parameters.to_json()
    study.save(update_fields=["settings"])
    reanalyse(study, recordings_of(study, GAZE).filter(settings={}))


@transaction.atomic
def set_recording_parameters(recording: Recording, parameters: Parameters | None) -> None:
    """With None, it follows the study's again."""
    study, own = recording.participant.study, Recording.objects.filter(pk=recording.pk)
    touch(study.pk)
    own.update(settings=parameters.to_json() if parameters else {})
    reanalyse(study, own)
