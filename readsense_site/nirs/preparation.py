"""A study's choices that come before any run: preprocessing, the trial rule and excluded channels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import transaction

from analytics.nirs.trials import TrialRule
from readsense_site.lab.access import recordings_of
from readsense_site.lab.models import Study
from readsense_site.lab.recordings import reanalyse
from readsense_site.lab.studies import touch
from readsense_site.nirs.models import NIRS
from readsense_site.nirs.runs import inputs_changed

PREPROCESSING = ("ppf", "motion_correction", "low_hz", "high_hz", "unknown_distance_mm")


@dataclass(frozen=True)
class Preparation:
    ppf: float = 6.0
    motion_correction: bool = False
    low_hz: float | None = None
    high_hz: float | None = None
    unknown_distance_mm: float = 30.0
    start_markers: Sequence[str] = ()
    end_marker: str = ""
    duration_s: float | None = None
    excluded_channels: Sequence[str] = ()

    @property
    def preprocessing(self) -> dict[str, Any]:
        """Arguments for `haemoglobin`."""
        return {name: getattr(self, name) for name in PREPROCESSING}

    @property
    def trial_rule(self) -> TrialRule:
        return TrialRule(tuple(self.start_markers), self.end_marker or None, self.duration_s)


def preparation_of(study: Study) -> Preparation:
    return Preparation(**study.settings.get(NIRS, {}))


@transaction.atomic
def prepare(study: Study, **changes: Any) -> None:
    touch(study.pk)
    study.refresh_from_db()
    old = preparation_of(study)
    new = replace(old, **changes)
    study.settings[NIRS] = asdict(new)
    study.save(update_fields=["settings"])
    inputs_changed.send(Study, study=study)
    if (new.preprocessing, new.trial_rule) != (old.preprocessing, old.trial_rule):
        reanalyse(study, recordings_of(study, NIRS))
