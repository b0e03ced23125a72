"""The tables that a study offers, and the response that pages and the API send them in."""

from django.http import Http404, HttpResponseBase
from django.utils.text import slugify

from readsense_site.lab import files
from readsense_site.lab.models import Study

TABLES = {
    "participants": "The mean of each indicator over a participant's trials",
    "trials": "The 16 indicators, the 4 features of understanding, and the file's trial variables",
    "words": "First fixation, gaze duration, go-past and total time, skipping, regressions in and out",
    "fixations": "Time, place, line and word of each fixation",
    "saccades": "Time, amplitude, speed and kind of each saccade",
    "blinks": "Start and duration of each blink",
}
CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "parquet": "application/vnd.apache.parquet"}


def table_response(study: Study, table: str, ending: str) -> HttpResponseBase:
    from readsense_site.lab.gaze.exports import export

    if table not in TABLES or ending not in CONTENT_TYPES:
        raise Http404(f"The tables are {', '.join(TABLES)}, each as .csv or .parquet.")
    name = f"{slugify(study.title, allow_unicode=True)[:60] or 'study'}-{table}.{ending}"
    return files.download(export(study, table, ending), name, CONTENT_TYPES[ending])
