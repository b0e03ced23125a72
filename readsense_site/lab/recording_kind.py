"""Eye tracking as a kind of recording."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from analytics.formats.gaze.companions import gaze_groups
from readsense_site.lab.gaze import GAZE, reading, reports, stimuli
from readsense_site.lab.gaze.analysis import ANALYSIS_JOB
from readsense_site.lab.gaze.mapping import MappingForm, proposed_mapping
from readsense_site.lab.kinds import Found, Json, Kind, Material
from readsense_site.lab.models import Study, Upload


class EyeTracking(Kind):
    name = GAZE
    label = "Eye tracking"
    analysis_job = ANALYSIS_JOB
    recording_route = "lab:gaze_recording"
    mapping_template = "lab/gaze/mapping.html"
    tabs = (
        ("Indicators", "lab:indicators"),
        ("Texts", "lab:stimuli"),
        ("Analysis", "lab:parameters"),
        ("Export", "lab:exports"),
    )
    overview_template = "lab/gaze/overview.html"
    is_fallback = True

    def groups(self, paths: Collection[str]) -> dict[str, list[str]]:
        return gaze_groups(paths)

    def recognises(self, path: Path) -> bool:
        return reading.is_plainly_gaze(path)

    def read(self, path: Path, mapping: Json | None) -> Sequence[Found] | Material:
        return reading.read(path, mapping)

    def mapping_form(self, upload: Upload, data: Any) -> MappingForm:
        return MappingForm(data, upload.table["columns"], proposed_mapping(upload))

    def overview(self, study: Study) -> Json:
        return reports.overview(study)

    def tidy(self, study: Study) -> None:
        stimuli.tidy(study)
