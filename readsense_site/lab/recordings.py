"""Asking for a recording's analysis, and storing its outcome.

An analysis job reads the `Recording`, works outside any transaction, and stores its results in a
transaction that begins with `if finish(recording, ...)`.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal

from readsense_site.jobs import outbox
from readsense_site.lab.kinds import all_kinds
from readsense_site.lab.models import Recording, Study
from readsense_site.lab.studies import touch

# Sent with a gaze `recording`, in the transaction that gives it other trials or measures than it had.
remeasured = Signal()


@transaction.atomic
def reanalyse(study: Study, recordings: QuerySet[Recording]) -> None:
    touch(study.pk)
    keys = defaultdict(list)
    for kind, key in recordings.values_list("kind", "pk"):
        keys[kind].append(key)
    recordings.update(state=Recording.State.WAITING, revision=F("revision") + 1)
    for kind in keys:
        outbox.enqueue(all_kinds()[kind].analysis_job, keys[kind])


def waiting_recording(recording_id: int) -> Recording | None:
    waiting = Recording.objects.filter(pk=recording_id, state=Recording.State.WAITING)
    return waiting.select_related("participant__study").first()


def finish(recording: Recording, message: str, flags: Sequence[str] = (), failed: bool = False) -> bool:
    """False if it was deleted or asked for again meanwhile; nothing may be stored then."""
    touch(recording.participant.study_id)
    state = Recording.State.FAILED if failed else Recording.State.READY
    unchanged = Recording.objects.filter(pk=recording.pk, revision=recording.revision)
    return unchanged.update(state=state, message=message, flags=list(flags)) > 0


@transaction.atomic
def give_up(recording_id: int) -> None:
    """For an analysis job's `on_give_up`."""
    if recording := waiting_recording(recording_id):
        message = "The analysis stopped unexpectedly, perhaps for lack of memory. The server's log has more."
        finish(recording, message, failed=True)
