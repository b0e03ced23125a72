"""Finds which of a study's files belong together, in whatever order they arrived."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import transaction

from readsense_site.lab import deleting
from readsense_site.lab.access import recordings_of
from readsense_site.lab.kinds import all_kinds
from readsense_site.lab.models import Study, Upload
from readsense_site.lab.studies import touch
from readsense_site.lab.uploads import read_again

Link = Upload.companions.through


def sort_uploads(study_id: int) -> None:
    """Tie companions to their main files, and ask for each new or newly completed one to be read."""
    uploads = Upload.objects.filter(study=study_id)
    seen = list(uploads.exclude(file="").only("path", "batch", "state").order_by("pk"))
    wanted = set(_pairs(seen))
    with transaction.atomic():
        if not touch(study_id):
            return
        present = set(uploads.values_list("pk", flat=True))
        tied = Link.objects.filter(from_upload__study=study_id).values_list("from_upload", "to_upload")
        pairs = [pair for pair in wanted - set(tied) if present.issuperset(pair)]
        Link.objects.bulk_create(Link(from_upload_id=main, to_upload_id=other) for main, other in pairs)
        _make_companions(Study.objects.get(pk=study_id), [other for _, other in pairs])
        due = {main for main, _ in pairs} | {upload.pk for upload in seen if upload.state == Upload.State.NEW}
        read_again(list(uploads.filter(pk__in=due, companion_of=None).values_list("pk", flat=True)))


def _pairs(uploads: Sequence[Upload]) -> Iterator[tuple[int, int]]:
    by_path = defaultdict(list)
    for upload in uploads:
        by_path[upload.path].append(upload)
    for kind in all_kinds().values():
        for main_path, companion_paths in kind.groups(by_path).items():
            for path in set(companion_paths) - {main_path}:
                mains, others = by_path[main_path], by_path[path]
                # Two people's files may have the same names. Then only what came together is together.
                is_plain = len(mains) == len(others) == 1
                yield from ((a.pk, b.pk) for a in mains for b in others if is_plain or a.batch == b.batch)


def _make_companions(study: Study, upload_ids: Sequence[int]) -> None:
    """One that came before its main file may have been read by itself."""
    study.uploads.filter(pk__in=upload_ids).update(
        state=Upload.State.COMPANION, message="", table={}, columns_digest=""
    )
    deleted, _ = recordings_of(study).filter(upload__in=upload_ids).delete()
    if deleted:
        deleting.delete_bare_participants(study)


@transaction.atomic
def give_up(study_id: int) -> None:
    """Read each file by itself, rather than leave them all waiting."""
    touch(study_id)
    read_again(
        list(Upload.objects.filter(study=study_id, state=Upload.State.NEW).values_list("pk", flat=True))
    )
