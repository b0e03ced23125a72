"""Deleting uploads, and all that holds a copy of them."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q

from analytics.errors import InputError
from readsense_site.lab.access import recordings_of
from readsense_site.lab.kinds import all_kinds
from readsense_site.lab.models import Study, Upload
from readsense_site.lab.studies import touch


@transaction.atomic
def delete_upload(upload: Upload) -> None:
    """With all that came from it: a zip's files, companions, recordings and results."""
    study = upload.study
    touch(study.pk)
    if main := upload.companion_of.first():
        raise InputError(f"{upload.name} is a part of {main.name}. Delete that file, and this goes with it.")
    doomed = level = [upload]
    while level := list(study.uploads.filter(archive__in=level, companion_of=None)):
        doomed = doomed + level
    recordings_of(study).filter(upload__in=doomed).delete()
    delete_originals(study, doomed)


def delete_originals(study: Study, originals: Sequence[Upload]) -> None:
    """Also the zips that hold a copy of them, whose other files stay. Recordings are left alone."""
    doomed: set[int] = set()
    level = {upload.pk for upload in (*originals, *own_companions(originals))}
    while level := level - doomed:
        doomed |= level
        holders = study.uploads.filter(Q(members__in=level) | Q(copies__in=level))
        level = set(holders.values_list("pk", flat=True))
    study.uploads.filter(pk__in=doomed).delete()
    delete_bare_participants(study)
    for kind in all_kinds().values():
        kind.tidy(study)


def delete_bare_participants(study: Study) -> None:
    """Those of whom only a code is left: no recording, nor a label, answer or link."""
    study.participants.filter(recordings=None, imported_rows=None, nirs_answers=None, links=None).delete()


def own_companions(mains: Sequence[Upload]) -> list[Upload]:
    """Those that serve no other upload."""
    links = Upload.companions.through.objects
    of_others = links.exclude(from_upload__in=mains).values("to_upload")
    return list(Upload.objects.filter(companion_of__in=mains).exclude(pk__in=of_others).distinct())
