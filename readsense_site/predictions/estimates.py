"""The estimates that may be shown about a person. Each function takes one query, however many people."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Q, QuerySet

from readsense_site.predictions.models import Estimate

SUBJECTS = {
    "ability": "Reading ability",
    "understanding": "Understanding",
    "behaviour": "Understanding",
    "comprehension": "fNIRS comprehension",
    "trajectory_knn": "Trajectory class",
    "trajectory_features": "Trajectory class",
}


@dataclass
class ShownEstimate:
    """`trial` is empty for the person as a whole. For a class, `error` is the share that was wrong."""

    model_id: int
    kind: str
    subject: str
    label: str
    trial: str
    value: float | str
    error: float | None
    is_held_out: bool
    shares: dict[str, float]
    source: str
    is_simulated: bool


def showable() -> QuerySet[Estimate]:
    """Consent is read here, so a withdrawal takes effect before any job has run."""
    estimates = Estimate.objects.filter(
        Q(enrolment=None) | Q(enrolment__shares_activity=True), application__predictor__has_signal=True
    )
    if not settings.CAMERA_ALLOWED:
        estimates = estimates.exclude(application__predictor__uses_gaze=True)
    return estimates if settings.INFERENCE_ALLOWED else estimates.none()


def of_participants(participant_ids: Iterable[int]) -> dict[int, list[ShownEstimate]]:
    """The caller checks that the viewer may see these participants' results."""
    return _newest("participant_id", showable().filter(participant__in=participant_ids))


def of_enrolments(enrolment_ids: Iterable[int]) -> dict[int, list[ShownEstimate]]:
    return _newest("enrolment_id", showable().filter(enrolment__in=enrolment_ids))


def _newest(owner: str, estimates: QuerySet[Estimate]) -> dict[int, list[ShownEstimate]]:
    """For each person, subject and label, the estimates of the newest model that gave any."""
    rows = (
        estimates.select_related("application__predictor__study", "application__predictor__course")
        .defer("neighbours", "path", "application__predictor__saved", "application__predictor__report")
        .order_by("-application__predictor", "-application", "pk")
    )
    chosen: dict[tuple[int, str, str], int] = {}
    found = defaultdict(list)
    for row in rows:
        person, model = getattr(row, owner), row.application.predictor
        key = (person, SUBJECTS[model.kind], model.label_name)
        if chosen.setdefault(key, row.application_id) == row.application_id:
            found[person].append(shown(row))
    return dict(found)


def shown(row: Estimate) -> ShownEstimate:
    model = row.application.predictor
    recorded = {"gaze": "lab eye tracking", "trajectories": "pointer paths", "nirs": "fNIRS signals"}
    data = recorded.get(row.application.data, "imported features")
    if row.application.data == "behaviour":
        data = "pointer, scrolling and webcam gaze" if model.uses_gaze else "pointer and scrolling"
    origin = "uploaded to" if model.file_name else "trained in"
    return ShownEstimate(
        model.pk,
        model.kind,
        SUBJECTS[model.kind],
        model.label_name,
        row.trial,
        row.value,
        row.error,
        row.is_held_out,
        row.shares,
        f"A model of “{model.label_name}” from {data}, {origin} {model.study or model.course}",
        model.is_simulated,
    )
