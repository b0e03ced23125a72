"""What staff see of a course's readings and their versions."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Count, Max, OuterRef, QuerySet, Subquery

from analytics.documents.limits import TEXT_ENDINGS
from analytics.errors import InputError
from analytics.formats.content import decode
from readsense_site.courses.models import Course
from readsense_site.readings.models import Reading, Upload, Version

MAX_EDITED_BYTES = 2 * 2**20


def revision(waiting: QuerySet[Upload], versions: QuerySet[Version]) -> str:
    """For a live page."""
    states = [f"{upload.pk}:{upload.percent}:{bool(upload.error)}" for upload in waiting]
    return " ".join([*states, *map(str, versions.aggregate(Max("pk"), Count("pk")).values())])


def latest_versions(course: Course) -> QuerySet[Version]:
    latest = Version.objects.filter(reading=OuterRef("reading")).order_by("-number").values("pk")[:1]
    versions = Version.objects.filter(reading__page__course=course, pk=Subquery(latest))
    return (
        versions.select_related("reading__page__course")
        .defer("block_ids", "reading__html")
        .order_by("-reading_id")
    )


def editable_text(version: Version) -> str | None:
    is_text = Path(version.file_name).suffix.lower() in TEXT_ENDINGS and not version.sheets
    if not is_text or default_storage.size(version.original) > MAX_EDITED_BYTES:
        return None
    try:
        with default_storage.open(version.original) as file:
            return decode(file.read())
    except InputError:  # A Word file under another name
        return None


def history(reading: Reading) -> list[dict[str, Any]]:
    """Newest first, each with how its blocks differ from those of the version before."""
    versions = list(reading.versions.all())
    changes = pairwise([set(), *(set(version.block_ids) for version in versions)])
    return [
        {"version": version, "kept": len(old & new), "added": len(new - old), "removed": len(old - new)}
        for version, (old, new) in zip(versions, changes, strict=True)
    ][::-1]
