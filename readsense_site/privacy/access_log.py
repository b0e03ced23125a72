"""Logs each look at another's data. A route is logged by its ids, so a new one needs nothing."""

import hashlib
import time
from typing import Any

from django.db import connection
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from readsense_site.lab.models import Participant
from readsense_site.lab.participants import merging
from readsense_site.people.models import User
from readsense_site.privacy.models import Access, Way

REPEATS_WITHIN_S = 3600
# For the first of these ids that a route has: the log's column, and the query for its value.
# Nothing is found for someone's own data, or for a course's page that a student opens.
WHOSE = {
    "student_id": ("enrolment_id", "id FROM courses_enrolment WHERE id = %(id)s AND person_id <> %(viewer)s"),
    "participant_id": ("participant_id", "id FROM lab_participant WHERE id = %(id)s"),
    "recording_id": ("participant_id", "participant_id FROM lab_recording WHERE id = %(id)s"),
    "course_id": (
        "course_id",
        "course_id FROM courses_enrolment "
        "WHERE course_id = %(id)s AND person_id = %(viewer)s AND role = 'staff'",
    ),
    "study_id": ("study_id", "id FROM lab_study WHERE id = %(id)s"),
    "person_id": ("person_id", "id FROM people_person WHERE id = %(id)s AND id <> %(viewer)s"),
}
# The starts of the names of routes that show no student's or participant's data.
SETTING_UP = (
    *("courses:", "readings:", "questions:", "terms:", "teaching:levels"),
    *("lab:settings", "lab:parameters", "lab:api_parameters", "lab:picture", "lab:exports"),
)
# For the last word of an address, where it would not be clear alone.
WORDS = {
    "courses": "overview",
    "studies": "overview",
    "students": "reading results",
    "pages": "reading of pages",
    "people": "account",
    "data": "all data",
    "files": "lab files",
    "file": "lab files",
    "roster": "class list",
    "lms": "class list",
    "preview": "class list import",
    "codes": "personal codes",
    "paths": "pointer paths",
}


class LogAccess(MiddlewareMixin):
    """One query for each answered request. A poll that finds nothing new gets 204, and costs none."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        route = request.resolver_match
        if (
            response.status_code != 200
            or route is None
            or not (id_name := logged_by(route.view_name, route.kwargs))
        ):
            return response
        if isinstance(request.user, User):  # The API sets it too, from a token
            is_download = response.get("Content-Disposition", "").startswith("attachment")
            way = Way.DOWNLOAD if is_download else Way.API if request.path.startswith("/api/") else Way.PAGE
            log(request.user.person_id, id_name, route.kwargs[id_name], subject_of(request.path), way)
        return response


def logged_by(route_name: str, ids: Any) -> str | None:
    id_name = next((name for name in WHOSE if name in ids), None)
    return None if id_name in ("course_id", "study_id") and route_name.startswith(SETTING_UP) else id_name


def subject_of(path: str) -> str:
    word = next(part for part in reversed(path.split("/")) if part and not part.isdecimal()).partition(".")[0]
    return WORDS.get(word, word.replace("-", " ")).capitalize()


def log(viewer_id: int, id_name: str, target_id: int, what: str, way: Way) -> None:
    column, source = WHOSE[id_name]
    look = (viewer_id, id_name, target_id, what, way.value, time.time() // REPEATS_WITHIN_S)
    with connection.cursor() as cursor:
        # Plain SQL, so that finding whose data it is and skipping a repeat take no query of their own.
        cursor.execute(
            f"""
            INSERT INTO privacy_access (viewer_id, what, way, at, fingerprint, {column})
            SELECT %(viewer)s, %(what)s, %(way)s, %(at)s, %(fingerprint)s, {source}
            ON CONFLICT (fingerprint) DO NOTHING
            """,
            {
                "viewer": viewer_id,
                "id": target_id,
                "what": what,
                "way": way.value,
                "at": connection.ops.adapt_datetimefield_value(timezone.now()),
                "fingerprint": hashlib.sha256(repr(look).encode()).hexdigest(),
            },
        )


@receiver(merging)
def keep_looks(participant: Participant, into: Participant, **_: Any) -> None:
    Access.objects.filter(participant=participant).update(participant=into)
