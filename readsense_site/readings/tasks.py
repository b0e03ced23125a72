from readsense_site.jobs.registry import Queue, job
from readsense_site.readings import uploads
from readsense_site.readings.models import Upload


def give_up(upload_id: int) -> None:
    error = "The file could not be converted, and may be damaged. Print it to a new PDF and upload that."
    Upload.objects.filter(pk=upload_id).update(error=error)


@job(uploads.CONVERT, Queue.LONG, on_give_up=give_up)
def convert(upload_id: int) -> None:
    for upload in Upload.objects.filter(pk=upload_id, error=""):
        uploads.convert(upload)
