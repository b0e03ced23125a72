"""fNIRS as a kind of recording."""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.formats.nirs import MappingNeeded, TableMapping, is_nirs, nirx_groups, read_nirs_recordings
from analytics.nirs import NirsRecording
from analytics.nirs.storage import save_recording
from readsense_site.lab.kinds import Found, Json, Kind, MappingNeededError
from readsense_site.lab.models import Study, Upload
from readsense_site.nirs.answers import MAX_TABLE_BYTES
from readsense_site.nirs.mapping import MappingForm, mapping_form
from readsense_site.nirs.models import NIRS
from readsense_site.nirs.readiness import readiness
from readsense_site.nirs.signals import CONVERT_JOB

FORMAT_NAMES = {
    "snirf": "SNIRF",
    "nirx": "NIRx",
    "homer": "Homer",
    "shimadzu": "Shimadzu",
    "table": "Haemoglobin table",
    "matlab": "MATLAB haemoglobin",
}
CODE_IN_NAME = re.compile(r"(?<![a-z0-9])(?:sub-[a-z0-9]+|(?:participant|subject|subj|sub|p)[-_ ]?\d+)", re.I)
PLACEHOLDER_SUBJECTS = ("", "default", "unknown", "subject unknown", "n/a", "none", "test")


class Nirs(Kind):
    name = NIRS
    label = "fNIRS"
    analysis_job = CONVERT_JOB
    recording_route = "nirs:recording"
    mapping_template = "nirs/mapping.html"
    tabs = (
        ("Channels", "nirs:channels"),
        ("Trials", "nirs:trials"),
        ("Answers", "nirs:answers"),
        ("Runs", "nirs:runs"),
    )
    overview_template = "nirs/overview.html"

    def groups(self, paths: Collection[str]) -> dict[str, list[str]]:
        groups = {}
        for parts in nirx_groups(paths).values():
            main = next(part for part in parts if part.lower().endswith(".wl1"))
            groups[main] = [part for part in parts if part != main]
        return groups

    def recognises(self, path: Path) -> bool:
        return is_nirs(path) or _is_answers(path)

    def read(self, path: Path, mapping: Json | None) -> Sequence[Found]:
        if not mapping and _is_answers(path):
            raise InputError("This is a table of answers. Add it under Answers, and delete it here.")
        try:
            recordings = read_nirs_recordings(
                path, TableMapping(**mapping) if mapping else None, trust_names=False
            )
        except MappingNeeded as error:
            raise MappingNeededError(
                str(error), error.columns, _first_rows(path), kind=NIRS, nirs_proposal=asdict(error.proposal)
            ) from None
        return [
            Found(
                code=propose_code(path, recording, is_alone=len(recordings) == 1),
                save=partial(save_recording, recording),
                format=FORMAT_NAMES[recording.format],
                rate_hz=recording.rate_hz,
                duration_s=recording.duration_s,
            )
            for recording in recordings
        ]

    def mapping_form(self, upload: Upload, data: Any) -> MappingForm:
        return mapping_form(upload, data)

    def overview(self, study: Study) -> Json:
        return readiness(study)


def _first_rows(path: Path) -> list[tuple[str, ...]]:
    from analytics.formats.nirs.tables import open_columns

    columns = open_columns(path)
    return list(zip(*(map(str, columns.texts(name)[:5]) for name in columns.names[:60]), strict=True))


def _is_answers(path: Path) -> bool:
    from analytics.formats.nirs.answers import is_answers

    return path.stat().st_size <= MAX_TABLE_BYTES and is_answers(path)


def propose_code(path: Path, recording: NirsRecording, is_alone: bool) -> str:
    """A code in the path comes first, since a device's subject field often holds the person's name."""
    own_parts = takewhile(lambda part: part != "unnamed", reversed(path.parts))
    in_path = next((match[0] for part in own_parts if (match := CODE_IN_NAME.search(part))), None)
    subject = "" if recording.subject.casefold() in PLACEHOLDER_SUBJECTS else recording.subject
    is_from_column = recording.format in ("table", "matlab")
    return (subject if is_from_column or not is_alone else "") or in_path or subject or path.stem
