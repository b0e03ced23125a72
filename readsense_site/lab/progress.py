"""How far the reading and analysis of a study's files have come."""

from dataclasses import dataclass

from django.db.models import Count, Q

from readsense_site.lab.access import recordings_of
from readsense_site.lab.models import Recording, Study, Upload


@dataclass(frozen=True)
class Progress:
    files: int
    files_waiting: int
    files_failed: int
    files_needing_mapping: int
    recordings: int
    recordings_waiting: int
    recordings_failed: int

    @property
    def is_busy(self) -> bool:
        return self.files_waiting + self.recordings_waiting > 0

    @property
    def files_done(self) -> int:
        return self.files - self.files_waiting

    @property
    def recordings_done(self) -> int:
        return self.recordings - self.recordings_waiting


def progress(study: Study) -> Progress:
    # Files first: work moves from them to recordings, so this order cannot miss any.
    files = study.uploads.aggregate(
        files=Count("pk"),
        files_waiting=Count("pk", filter=Q(state__in=Upload.BUSY)),
        files_failed=Count("pk", filter=Q(state=Upload.State.FAILED)),
        files_needing_mapping=Count("pk", filter=Q(state=Upload.State.NEEDS_MAPPING)),
    )
    recordings = recordings_of(study).aggregate(
        recordings=Count("pk"),
        recordings_waiting=Count("pk", filter=Q(state=Recording.State.WAITING)),
        recordings_failed=Count("pk", filter=Q(state=Recording.State.FAILED)),
    )
    return Progress(**files, **recordings)
