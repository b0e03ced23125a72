"""Files wait as uploads until a worker has converted them."""

import time

from django.core.files.base import File
from django.db import transaction

from analytics.errors import InputError
from readsense_site.courses.models import Course
from readsense_site.jobs import outbox
from readsense_site.readings import publishing
from readsense_site.readings.models import Reading, Upload

CONVERT = "readings.convert"
PROGRESS_EVERY_S = 0.5


def submit(course: Course, file: File, title: str = "", reading: Reading | None = None) -> Upload:
    """Queues a new reading, or the next version of `reading`, which students keep seeing until then."""
    upload = Upload(course=course, title=title, reading=reading)
    publishing.keep_file(upload, file)
    with transaction.atomic():
        if reading:  # An earlier one that finished later would undo this
            reading.uploads.all().delete()
        upload.save()
        outbox.enqueue(CONVERT, [upload.pk])
    return upload


def convert(upload: Upload) -> None:
    row = Upload.objects.filter(pk=upload.pk)
    reported_s = time.monotonic()

    def report(share: float) -> None:
        nonlocal reported_s
        if time.monotonic() - reported_s > PROGRESS_EVERY_S:
            reported_s = time.monotonic()
            row.update(percent=int(99 * share))

    try:
        document = publishing.converted(upload, report)
        with transaction.atomic():
            if row.select_for_update().exists():
                publishing.add_version(upload, document)
                row.delete()
    except InputError as error:
        row.update(error=str(error))
    except OSError:
        if row.exists():
            raise
    if not row.exists():  # If it was cancelled, its pictures were stored for nothing
        upload.delete_folder_if_unused()
