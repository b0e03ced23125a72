"""The files of a study that are about one participant, though no recording was read from them."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from django.db.models import Q, QuerySet

from analytics.gaze.recording import NUMBERED_WORD_BOXES
from readsense_site.lab.access import recordings_of
from readsense_site.lab.models import Participant, Recording, Stimulus, Upload

UNREAD = (Upload.State.NEW, Upload.State.WAITING, Upload.State.NEEDS_MAPPING)


def names_of(recordings: QuerySet[Recording]) -> set[str]:
    """What files may be called after: codes as corrected and as first read, and the originals' names."""
    rows = recordings.values_list("participant__code", "part", "upload__path")
    return {
        name.casefold()
        for code, part, path in rows
        for name in (code, part.rpartition(" ")[0], PurePosixPath(path or "").name.partition(".")[0])
        if name
    }


def is_named_after(path: str, names: Collection[str]) -> bool:
    """As in p01/scene.mp4, p01.edf and p01_notes.txt, but not p010.edf."""
    *folders, file = re.split(r"[/\\]", path.casefold())
    starts = (file[: gap.start()] for gap in re.finditer(r"[._ -]|$", file))
    return any(part in names for part in (*folders, *starts))


class Belongings:
    """Texts and their files are the study's own, unless this participant's copy is told from the others'."""

    def __init__(self, participant: Participant) -> None:
        self.study = participant.study
        self.own = participant.recordings.all()
        self.others = recordings_of(self.study).exclude(participant=participant)
        self.other_names = names_of(self.others)
        # A folder called "1" may be a session's.
        paths = self.others.exclude(upload=None).values_list("upload__path", flat=True)
        shared_folders = {folder for path in paths for folder in path.casefold().split("/")[:-1]}
        self.names = {participant.code.casefold(), *names_of(self.own)} - self.other_names - shared_folders

    def is_theirs(self, path: str) -> bool:
        return is_named_after(path, self.names) and not is_named_after(path, self.other_names)

    def stimuli(self) -> list[Stimulus]:
        unshared = self.study.stimuli.exclude(trials__result__recording__in=self.others)
        return [stimulus for stimulus in unshared if self.is_in_own_folder(stimulus.name)]

    def is_in_own_folder(self, path: str) -> bool:
        return not self.names.isdisjoint(re.split(r"[/\\]", path.casefold())[:-1])

    def uploads(self) -> list[Upload]:
        """Word boxes, videos, logs, and second sessions that are yet to be read."""
        spare = self.study.uploads.filter(recordings=None, companion_of=None).exclude(
            pk__in=self._shown_in(self.others)
        )
        shown = set(self._shown_in(self.own).values_list("pk", flat=True))
        materials = Q(word_boxes__isnull=False) | Q(picture__isnull=False)
        material_ids = set(self.study.uploads.filter(materials).values_list("pk", flat=True))

        def belongs(upload: Upload) -> bool:
            if upload.state in UNREAD:  # p01-p20.csv may be many people's, and is sifted when it is read
                return (
                    self.is_in_own_folder(upload.path)
                    or upload.name.casefold().partition(".")[0] in self.names
                )
            if upload.pk not in material_ids:
                return self.is_theirs(upload.path)
            # Text 1.png is not participant 1's.
            is_personal = NUMBERED_WORD_BOXES.fullmatch(upload.name) or (
                self.is_theirs(upload.path) and not upload.name[0].isdigit()
            )
            return self.is_in_own_folder(upload.path) or (upload.pk in shown and bool(is_personal))

        return [upload for upload in spare.defer("table") if belongs(upload)]

    def _shown_in(self, recordings: QuerySet[Recording]) -> QuerySet[Upload]:
        texts = self.study.stimuli.filter(trials__result__recording__in=recordings)
        return self.study.uploads.filter(Q(word_boxes__stimuli__in=texts) | Q(picture__stimuli__in=texts))
