"""The estimates that may be shown about a person. Each function takes two queries, however many people."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Max, Q, QuerySet

from analytics.models.kinds import KINDS
from readsense_site.predictions.models import Application, Estimate

# Patterns in a label's name.
STATES_OF_MIND = "interest|attenti|engage|emotion|bored|focus|wander"
CONDITIONS = "dyslex|adhd|autis|diagnos|disab|disorder|impair|anxi|depress"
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
    """The caller checks that the student shares. They agreed to ability and understanding, and no more."""
    private = Q(application__predictor__label_name__iregex=f"{STATES_OF_MIND}|{CONDITIONS}")
    return _newest("participant_id", showable().filter(~private, participant__in=participant_ids))


def of_enrolments(enrolment_ids: Iterable[int]) -> dict[int, list[ShownEstimate]]:
    return _newest("enrolment_id", showable().filter(enrolment__in=enrolment_ids))


def last_numbers_of_enrolments(enrolment_ids: Iterable[int]) -> dict[int, list[ShownEstimate]]:
    """Of each model that gives numbers, only the estimates of the whole person and of their last text."""
    kinds = [kind.name for kind in KINDS.values() if not kind.classifies]
    estimates = showable().filter(enrolment__in=enrolment_ids, application__predictor__kind__in=kinds)
    last = estimates.values("enrolment", "application", is_overall=Q(trial="")).annotate(last=Max("pk"))
    return _newest("enrolment_id", Estimate.objects.filter(pk__in=last.values("last")))


def _newest(owner: str, estimates: QuerySet[Estimate]) -> dict[int, list[ShownEstimate]]:
    """For each person, subject and label, the estimates of the newest model that gave any."""
    rows = estimates.order_by("-application__predictor", "-application", "pk").values_list(
        owner, "application", "trial", "value", "error", "is_held_out", "shares"
    )
    # An id that matches nothing keeps the count of queries the same.
    applications = (
        Application.objects.select_related("predictor__study", "predictor__course")
        .defer("predictor__saved", "predictor__report")
        .in_bulk({0, *(row[1] for row in rows)})
    )
    sources = {pk: _source(application) for pk, application in applications.items()}
    chosen: dict[tuple[int, str, str], int] = {}
    found = defaultdict(list)
    for person, pk, trial, value, error, is_held_out, shares in rows:
        if pk not in applications:  # It was deleted a moment ago
            continue
        model = applications[pk].predictor
        subject = SUBJECTS[model.kind]
        if chosen.setdefault((person, subject, model.label_name), pk) == pk:
            about = (model.pk, model.kind, subject, model.label_name)
            found[person].append(
                ShownEstimate(
                    *about, trial, value, error, is_held_out, shares, sources[pk], model.is_simulated
                )
            )
    return dict(found)


def _source(application: Application) -> str:
    model = application.predictor
    recorded = {"gaze": "lab eye tracking", "trajectories": "pointer paths", "nirs": "fNIRS signals"}
    data = recorded.get(application.data, "imported features")
    if application.data == "behaviour":
        data = "pointer, scrolling and webcam gaze" if model.uses_gaze else "pointer and scrolling"
    origin = "uploaded to" if model.file_name else "trained in"
    return f"A model of “{model.label_name}” from {data}, {origin} {model.study or model.course}"
