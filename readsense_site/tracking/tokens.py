"""Who is reading. The snippet runs where our cookies do not, so it carries a signed token."""

import time
from datetime import timedelta

import jwt
from django.core import signing
from django.utils.crypto import salted_hmac

from readsense_site.courses.members import enrol
from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.people.accounts import person_known_as
from readsense_site.people.models import NAME_CHARACTERS
from readsense_site.tracking.refusals import Refused

TOKEN_LIFETIME = timedelta(days=14)
HOST_TOKEN_LIFETIME_S = 86_400
CLOCK_LEEWAY_S = 120
SALT = "readsense.reader"
# What `credentials` gives, for a row of tracking_visit.
CREDENTIALS_SQL = """(
    SELECT CASE role WHEN 'anonymous' THEN ''
            ELSE (SELECT signing_secret FROM courses_course WHERE id = reader.course_id) END
        || ' ' || COALESCE((SELECT password FROM people_user WHERE person_id = reader.person_id), '')
        || (SELECT token_salt FROM people_person WHERE id = reader.person_id)
    FROM courses_enrolment AS reader WHERE id = enrolment_id
)"""


def credentials(enrolment: Enrolment) -> str:
    """Tokens renew themselves, so only a change in these ends one."""
    account = getattr(enrolment.person, "user", None)
    secret = "" if enrolment.role == Role.ANONYMOUS else enrolment.course.signing_secret
    return f"{secret} {account.password if account else ''}{enrolment.person.token_salt}"


def grounds(enrolment: Enrolment) -> str:
    """A digest of what a token was given for."""
    facts = f"{enrolment.course.key} {credentials(enrolment)}"
    return salted_hmac(SALT, facts, algorithm="sha256").hexdigest()[:16]


def issue_token(enrolment: Enrolment) -> str:
    return signing.dumps([enrolment.pk, grounds(enrolment)], salt=SALT)


def token_holder(token: str) -> Enrolment | None:
    try:
        enrolment_id, given_for = signing.loads(token, salt=SALT, max_age=TOKEN_LIFETIME)
    except signing.BadSignature:
        return None
    enrolments = Enrolment.objects.select_related("course", "person__user")
    enrolment = enrolments.exclude(person__user__is_active=False).filter(pk=enrolment_id).first()
    return enrolment if enrolment and grounds(enrolment) == given_for else None


def require_holder(token: str) -> Enrolment:
    enrolment = token_holder(token)
    if enrolment is None:
        raise Refused("token", "The token is wrong or has expired.")
    return enrolment


def host_token_holder(course: Course, host_token: str) -> Enrolment:
    """The student whom the host site vouches for. They join the course on first sight."""
    try:
        claims = jwt.decode(
            host_token,
            course.signing_secret,
            algorithms=["HS256"],
            leeway=CLOCK_LEEWAY_S,
            options={"require": ["sub", "exp"]},
        )
    except jwt.InvalidTokenError as error:
        raise Refused("token", f"The host site's token is not valid: {error}") from None
    if float(claims["exp"]) > time.time() + HOST_TOKEN_LIFETIME_S + CLOCK_LEEWAY_S:
        raise Refused("token", "The host site's token must expire within a day.")
    subject, name = claims["sub"], claims.get("name") or ""
    if not (0 < len(subject) <= 255 and isinstance(name, str) and subject.isprintable()):
        raise Refused(
            "token", "The host site's token needs a `sub` of 1 to 255 characters, and text as `name`."
        )
    name = name.encode(errors="replace").decode().replace("\0", "")[:NAME_CHARACTERS]
    person = person_known_as(f"course:{course.key}", subject, name)
    if hasattr(person, "user") and not person.user.is_active:
        raise Refused("token", "This reader's account is deactivated.")
    return enrol(course, person, Role.STUDENT)
