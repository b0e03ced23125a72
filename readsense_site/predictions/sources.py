"""The data that a model can learn from or be applied to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from analytics.errors import InputError
from analytics.gaze.indicators import MEASURES
from analytics.models.behaviour import FEATURE_LABELS
from analytics.models.dataset import Dataset
from analytics.models.features import label_of
from analytics.models.kinds import KINDS, Kind
from readsense_site.lab.gaze.reports import pupil_units, results_of
from readsense_site.lab.models import GazeResult, Study, Trial
from readsense_site.nirs.models import NIRS, Signals
from readsense_site.predictions import course_data
from readsense_site.predictions.models import Sheet, SheetRow
from readsense_site.predictions.places import Place, key_of, participant_key

GAZE, BEHAVIOUR, TRAJECTORIES = "gaze", "behaviour", "trajectories"
FROM_VISITS = (BEHAVIOUR, TRAJECTORIES)
TITLES = {
    GAZE: "Eye-tracking trials",
    BEHAVIOUR: "Pointer, scrolling and, where agreed, webcam gaze",
    TRAJECTORIES: "Pointer paths",
    NIRS: "fNIRS trials",
}
# For each sort of place, its kinds of model and the recorded data that each takes.
RECORDED = {
    "study": {"ability": GAZE, "understanding": GAZE, "comprehension": NIRS},
    "course": {"behaviour": BEHAVIOUR, "trajectory_knn": TRAJECTORIES, "trajectory_features": TRAJECTORIES},
}


@dataclass
class Source:
    dataset: Dataset
    rows: Sequence[dict[str, Any]] = ()  # of the study's trials table, one for each of the dataset's
    notes: list[str] = field(default_factory=list)
    sheet: Sheet | None = None


def sheet_key(sheet: Sheet) -> str:
    return f"sheet:{sheet.pk}"


def sheet_of(place: Place, key: str) -> Sheet | None:
    return next((sheet for sheet in place.sheets if sheet_key(sheet) == key), None)


def kinds_in(place: Place) -> list[Kind]:
    return [KINDS[name] for name in RECORDED[place.sort]]


def data_choices(place: Place, kind: Kind) -> dict[str, str]:
    recorded = RECORDED[place.sort][kind.name]
    if recorded == NIRS:
        has_recorded = Signals.objects.filter(recording__participant__study=place.owner.pk).exists()
    else:
        has_recorded = not isinstance(place.owner, Study) or results_of(place.owner).exists()
    sheets = [sheet for sheet in place.sheets if sheet.features] if kind.takes == "features" else []
    own = {recorded: TITLES[recorded]} if has_recorded else {}
    return own | {sheet_key(sheet): f"Features in {sheet}" for sheet in sheets}


def feature_choices(place: Place, data: str) -> dict[str, str]:
    sheet = sheet_of(place, data)
    recorded = {GAZE: [measure.name for measure in MEASURES], BEHAVIOUR: list(FEATURE_LABELS)}
    return {name: label_of(name) for name in (sheet.features if sheet else recorded.get(data, []))}


def data_title(place: Place, data: str) -> str:
    return TITLES.get(data) or f"Features in {sheet_of(place, data)}"


def load(place: Place, data: str, with_gaze: bool = False, device: str = "") -> Source:
    """`with_gaze` lets a course's webcam gaze in. `device` chooses among a study's classes of device."""
    if sheet := sheet_of(place, data):
        source = Source(_features(place, sheet), sheet=sheet)
    elif data not in TITLES:
        raise InputError("Its table has been deleted.")
    elif isinstance(place.owner, Study):
        source = _gaze(place.owner, device)
    elif data == BEHAVIOUR:
        source = Source(course_data.behaviour(place.owner, with_gaze))
    else:
        source = Source(course_data.trajectories(place.owner))
    mark(place, source.dataset)
    return source


def mark(place: Place, dataset: Dataset) -> Dataset:
    """As this place's, which a model that is trained on it records."""
    dataset.source, dataset.is_simulated = place.source, place.is_simulated
    return dataset


def usable_rows(place: Place, sheet: Sheet) -> list[SheetRow]:
    return [row for row in sheet.rows.order_by("pk") if place.name(key_of(row))]


def _features(place: Place, sheet: Sheet) -> Dataset:
    rows = usable_rows(place, sheet)
    return Dataset(
        map(key_of, rows),
        [row.trial for row in rows] if any(row.trial for row in rows) else None,
        {name: [row.numbers.get(name) for row in rows] for name in sheet.features},
        labels=[row.label for row in rows],
        durations_s=[row.duration_s for row in rows],
        correct=[row.correct for row in rows],
        device=sheet.device,
    )


def _gaze(study: Study, wanted_device: str) -> Source:
    devices = {result: _device_class(result) for result in results_of(study)}
    counts = Counter(devices.values())
    device = wanted_device if wanted_device in counts else max(counts, key=counts.__getitem__, default="lab")
    results = [result for result, own in devices.items() if own == device]
    notes, changes = [], {}
    if others := len(devices) - len(results):
        notes.append(f"Recordings from another class of device than “{device}” were left out: {others}.")
    if len(pupil_units(results)) > 1:
        notes.append("Pupil size was left out, since the recordings give it in different units.")
        changes = {"pupil_size": None}
    trials = Trial.objects.filter(result__in=results).order_by("result__recording", "index")
    rows = [
        {**row, **changes, "participant": participant_key(pk)}
        for pk, row in trials.values_list("result__recording__participant", "row")
    ]
    return Source(Dataset.from_rows(rows, device), rows, notes)


def _device_class(result: GazeResult) -> str:
    from analytics.gaze.storage import stored_device_class

    with result.recording.file.open("rb") as stored:
        return stored_device_class(stored)
