"""The seam by which a kind of recording plugs into studies.

An app subclasses `Kind` in its `recording_kind.py`. The web process loads that module too, so slow
imports belong inside the methods.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

from django.forms import Form
from django.utils.module_loading import autodiscover_modules

from analytics.errors import InputError
from readsense_site.lab.models import Study, Upload

Json = dict[str, Any]

PREVIEW_CHARACTERS = 40


@dataclass(frozen=True)
class Found:
    """One person's recording in a file."""

    code: str  # proposed; a researcher can correct it
    save: Callable[[IO[bytes]], None]
    format: str
    rate_hz: float | None
    duration_s: float | None


@dataclass(frozen=True)
class Material:
    """A file that serves recordings, such as a picture of a text."""

    description: str
    # Runs in the import's transaction. It must see to it that the upload moves on from MATCHING.
    keep: Callable[[Upload], None]


class MappingNeededError(InputError):
    """A table that can be read once someone says what its columns hold. Details go to `Upload.table`."""

    def __init__(
        self, message: str, columns: Sequence[str], rows: Iterable[Sequence[str]] = (), **details: Any
    ) -> None:
        super().__init__(message)
        preview = [[cell[:PREVIEW_CHARACTERS] for cell in row] for row in rows]
        self.table = {"columns": list(columns), "preview": preview, **details}


class Kind(ABC):
    name: str  # stored in `Recording.kind`
    label: str
    analysis_job: str  # gets a recording's id after each import; see recordings.py
    recording_route: str  # takes study_id and recording_id
    mapping_template: str  # lays out `mapping_form`
    tabs: Sequence[tuple[str, str]] = ()  # label and route, shown once a study has such a recording
    overview_template = ""  # its part of the study's overview, which gets `overview(study)` as `part`
    is_fallback = False  # whether it is tried on files that no kind recognises

    def groups(self, paths: Collection[str]) -> dict[str, list[str]]:
        """For each main file of a recording that takes several, the paths of its companions."""
        return {}

    @abstractmethod
    def recognises(self, path: Path) -> bool: ...

    @abstractmethod
    def read(self, path: Path, mapping: Json | None) -> Sequence[Found] | Material:
        """Companions lie around `path` under their own names. Raises `InputError` for a bad file.

        It runs in a process of its own, so it uses no database, and what it gives must pickle.
        """

    @abstractmethod
    def mapping_form(self, upload: Upload, data: Any) -> Form:
        """Asks what a table's columns hold. Its cleaned data is the `mapping` that `read` gets."""

    def overview(self, study: Study) -> Json:
        return {}

    def tidy(self, study: Study) -> None:  # noqa: B027 (optional)
        """Runs in the transaction that deleted some of the study's uploads or recordings."""


@cache
def all_kinds() -> dict[str, Kind]:
    autodiscover_modules("recording_kind")
    kinds = [kind() for kind in Kind.__subclasses__()]
    return {kind.name: kind for kind in sorted(kinds, key=lambda kind: kind.name)}


def fallback_kind() -> Kind:
    return next(kind for kind in all_kinds().values() if kind.is_fallback)
