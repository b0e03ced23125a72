"""The ids by which a course's imports know a person.

Any instructor can type any id, so each course is an issuer of its own, and no import reaches beyond it.
"""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet

from analytics.formats.lms.gradebook import Student
from readsense_site.people.models import Identity

Id = tuple[str, str]  # Kind and value

LABELS = {"lms": "LMS id", "sis": "student number", "login": "login", "email": "address"}
MAX_ID_CHARACTERS = 254


def issuer(course_id: int, kind: str = "") -> str:
    return f"roster:{course_id}:{kind}"


def in_course(course_id: int) -> QuerySet[Identity]:
    return Identity.objects.filter(issuer__in=[issuer(course_id, kind) for kind in LABELS])


def comparable(value: str) -> str:
    """Spreadsheets drop leading zeros, and people change letter case."""
    return ((value.lstrip("0") or "0") if value.isdecimal() else value.casefold())[:MAX_ID_CHARACTERS]


def address_of(student: Student) -> str:
    """Canvas exports no addresses, but many logins are one."""
    address = (student.ids.get("email") or student.ids.get("login", "")).lower()
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return address if len(address) <= MAX_ID_CHARACTERS else ""


def ids_of(student: Student) -> set[Id]:
    ids = {"email": address_of(student)} | student.ids
    return {(kind, comparable(value)) for kind, value in ids.items() if value}
