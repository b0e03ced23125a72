"""A linked participant's lab indicators beside their study's range, and their scan paths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from django.db.models import QuerySet

from analytics.gaze.indicators import INDICATORS, Indicator
from readsense_site.lab.gaze import figures, reports
from readsense_site.lab.models import GazeResult, Participant, Trial

# With fewer, a range and a median would give away the other participants' own values.
MIN_PEOPLE_FOR_RANGE = 5
PATH_FIXATIONS = 400


@dataclass
class IndicatorRow:
    """A mean over trials. The range is of all participants' means, and null in a very small study."""

    name: str
    label: str
    value: float
    lowest: float | None = None
    median: float | None = None
    highest: float | None = None

    def place(self, value: float | None) -> str:
        """How far along the range, for CSS."""
        span = (self.highest or 0) - (self.lowest or 0)
        return f"{((value or 0) - (self.lowest or 0)) / span if span else 0.5:.1%}"

    @property
    def style(self) -> str:
        return f"--own: {self.place(self.value)}; --median: {self.place(self.median)}"


@dataclass
class EyeTracking:
    study: str
    is_simulated: bool
    trials: int
    participants: int
    indicators: list[IndicatorRow]


def readers_of(**filters: object) -> list[reports.Reader]:
    results = GazeResult.objects.filter(**filters).select_related("recording__participant")
    slim = results.only("means", "trial_count", "pupil_unit", "recording__participant__code")
    return reports.readers(slim)


def eye_tracking(participant: Participant) -> EyeTracking | None:
    readers = readers_of(recording__participant__study=participant.study_id)
    own = next((reader for reader in readers if reader.participant == participant), None)
    if own is None:
        return None
    rows = [
        _row(measure, value, _comparable(measure, own, readers))
        for measure in INDICATORS
        if (value := own.means[measure.name]) is not None
    ]
    study = participant.study
    return EyeTracking(study.title, study.is_simulated, own.trials, len(readers), rows)


def _comparable(measure: Indicator, own: reports.Reader, readers: Sequence[reports.Reader]) -> list[float]:
    if measure.name == "pupil_size":
        units = reports.pupil_units(own.results)
        readers = [reader for reader in readers if reports.pupil_units(reader.results) == units]
    return [value for reader in readers if (value := reader.means[measure.name]) is not None]


def _row(measure: Indicator, value: float, values: Sequence[float]) -> IndicatorRow:
    spread = (min(values), median(values), max(values)) if len(values) >= MIN_PEOPLE_FOR_RANGE else ()
    return IndicatorRow(measure.name, figures.heading(measure), value, *spread)


def trials_of(participant_ids: Iterable[int]) -> QuerySet[Trial]:
    return Trial.objects.filter(result__recording__participant__in=participant_ids)


def scan_path(participant: Participant, trial_id: str) -> dict[str, Any]:
    """For profiles/scan_path.html: that trial if it is the participant's, or else their first."""
    from readsense_site.lab.gaze.trials import path_picture

    with_fixations = trials_of([participant.pk]).filter(row__fixation_count__gt=0)
    choices = list(with_fixations.select_related("stimulus").defer("row"))
    if not choices:
        return {}
    chosen = next((trial for trial in choices if str(trial.pk) == trial_id), choices[0])
    shown = range(min(chosen.row["fixation_count"], PATH_FIXATIONS))
    picture = path_picture(chosen, shown)
    if not picture and all(trial.result_id == chosen.result_id for trial in choices):
        return {}  # Their only recording gives no positions
    return {"trial": chosen, "choices": choices, "drawn": len(shown), **picture}
