"""What a study remembers about the columns of tables in no known format."""

import hashlib
import json
from collections.abc import Sequence

from django.db import transaction

from readsense_site.lab import uploads
from readsense_site.lab.kinds import Json, Kind, all_kinds, fallback_kind
from readsense_site.lab.models import Upload
from readsense_site.lab.studies import touch


@transaction.atomic
def remember_mapping(upload: Upload, kind: str, settings: Json) -> int:
    """Read every table of the study that has this upload's columns so, now and later. Gives their number."""
    touch(upload.study_id)
    mapping = {"kind": kind, "settings": settings}
    upload.study.mappings.update_or_create(columns_digest=upload.columns_digest, defaults=mapping)
    alike = upload.study.uploads.filter(columns_digest=upload.columns_digest).exclude(file="")
    uploads.read_again(keys := list(alike.values_list("pk", flat=True)))
    return len(keys)


def remembered_mapping(upload: Upload, kind: str) -> Json | None:
    mapping = upload.study.mappings.filter(columns_digest=upload.columns_digest, kind=kind).first()
    return mapping.settings if mapping else None


def likely_kind(upload: Upload) -> Kind:
    """The one that the study reads such tables as, or else the one that asked for its columns."""
    mapping = upload.study.mappings.filter(columns_digest=upload.columns_digest).first()
    return all_kinds().get(mapping.kind if mapping else upload.table.get("kind", "")) or fallback_kind()


def columns_digest(columns: Sequence[str]) -> str:
    names = sorted("".join(name.casefold().split()) for name in columns)
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()
