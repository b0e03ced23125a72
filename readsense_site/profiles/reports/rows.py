"""The class list, with a few figures from each part of the profile."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Avg, Count, F, Q

from readsense_site.courses.groups import Group
from readsense_site.profiles.reports import estimates
from readsense_site.profiles.reports.eye_tracking import readers_of
from readsense_site.profiles.sharing import shared_links
from readsense_site.questions.models import Answer, Rating
from readsense_site.results.models import VisitResult
from readsense_site.results.reports.course import StudentRow, student_rows

Figures = list[tuple[int, dict[str, Any]]]  # A student's id, and some fields of their row

ESTIMATED = {
    "ability": estimates.ABILITY,
    "understanding": estimates.UNDERSTANDING,
    "fnirs": estimates.COMPREHENSION,
}
# Estimates are left out: they are too rough to rank students by.
SORTABLE = ("webcam_visits", "right_answers", "mean_rating", "lab_fixation_duration_ms")
LAB_MEASURES = ("fixation_duration_ms", "regression_rate_hz", "reading_duration_ms")


@dataclass
class ProfileRow(StudentRow):
    """Null where there is nothing, or it is not shared. An estimate's error is on people held out: in its
    own units for a number, and the share wrong for a class.
    """

    webcam_visits: int | None = None
    answers: int | None = None
    right_answers: int | None = None
    mean_rating: float | None = None
    lab_study: str | None = None
    lab_fixation_duration_ms: float | None = None
    lab_regression_rate_hz: float | None = None
    lab_reading_duration_ms: float | None = None
    ability: float | str | None = None
    ability_error: float | None = None
    ability_source: str | None = None
    understanding: float | str | None = None
    understanding_error: float | None = None
    understanding_source: str | None = None
    fnirs: str | None = None
    fnirs_error: float | None = None
    fnirs_source: str | None = None

    @property
    def estimated(self) -> list[tuple[str, estimates.Value, str | None]]:
        """Each name in ESTIMATED, with its value and source."""
        cells = {name: [getattr(self, name + end) for end in ("", "_error", "_source")] for name in ESTIMATED}
        return [(name, estimates.Value("", *cell[:2]), cell[2]) for name, cell in cells.items()]


def profile_rows(group: Group) -> list[ProfileRow]:
    rows = {row.id: ProfileRow(**vars(row)) for row in student_rows(group)}
    student_ids = group.students.values_list("pk", flat=True)
    parts = [*_gaze_figures(group), *answer_figures(student_ids), *_lab_figures(student_ids)]
    for student_id, figures in parts:
        if student_id in rows:  # Or else they joined a moment ago
            vars(rows[student_id]).update(figures)
    return list(rows.values())


def columns_panel(rows: Sequence[ProfileRow]) -> dict[str, Any]:
    """For the class list, which leaves out a column that is empty for everyone."""
    sources = (getattr(row, f"{name}_source") for name in ESTIMATED for row in rows)
    return {
        "has": {name: True for row in rows for name, value in vars(row).items() if value is not None},
        "sources": list(dict.fromkeys(filter(None, sources))),
    }


def _gaze_figures(group: Group) -> Figures:
    usable = VisitResult.objects.filter(visit__enrolment__in=group.sharing_gaze, gaze_quality__problems=[])
    counts = usable.values_list("visit__enrolment").annotate(Count("pk"))
    return [(student_id, {"webcam_visits": count}) for student_id, count in counts]


def answer_figures(student_ids: Iterable[int]) -> Figures:
    answers = Answer.objects.filter(enrolment__in=student_ids).values("enrolment")
    ratings = Rating.objects.filter(enrolment__in=student_ids).values("enrolment")
    is_right = Q(choice=F("question__right_choice"))
    totals: list[Any] = [
        *answers.annotate(answers=Count("pk"), right_answers=Count("pk", filter=is_right)),
        *ratings.annotate(mean_rating=Avg("step")),
    ]
    return [(row.pop("enrolment"), row) for row in totals]


def _lab_figures(student_ids: Iterable[int]) -> Figures:
    """Of a student's several studies, the newest link comes last, and so is the one shown."""
    links = list(shared_links(student_ids))
    readers = readers_of(recording__participant__in=[link.participant_id for link in links])
    means = {reader.participant.pk: reader.means for reader in readers}
    figures: Figures = []
    for link in links:
        if own := means.get(link.participant_id):
            study = link.participant.study
            measures = {f"lab_{name}": own[name] for name in LAB_MEASURES}
            figures.append((link.enrolment_id, {"lab_study": _label(study, study.is_simulated), **measures}))
    found = estimates.findings(student_ids, links, headlines_only=True)
    return figures + [(student_id, _estimate_figures(own)) for student_id, own in found.items()]


def _estimate_figures(findings: Sequence[estimates.Finding]) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, subject in ESTIMATED.items():
        if finding := next((each for each in findings if each.subject == subject), None):
            headline = finding.headline
            source = f"{finding.source}; for {headline.text}" if headline.text else finding.source
            figures[name], figures[f"{name}_error"] = headline.value, headline.error
            figures[f"{name}_source"] = _label(source, finding.is_simulated)
    return figures


def _label(source: object, is_simulated: bool) -> str:
    return f"{source} (simulated)" if is_simulated else str(source)
