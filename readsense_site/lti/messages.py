"""The parts of an LMS's messages that we read. Everything else in them is dropped."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qs

import msgspec
from lti_tool.lti_core.utils import normalize_role
from msgspec import Struct, field

from analytics.errors import InputError
from readsense_site.courses.models import TITLE_CHARACTERS, Role
from readsense_site.people.models import NAME_CHARACTERS

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
RESOURCE_LINK, DEEP_LINKING = "LtiResourceLinkRequest", "LtiDeepLinkingRequest"

Id = Annotated[str, msgspec.Meta(min_length=1, max_length=255)]
Message = TypeVar("Message")


def parse(raw: bytes, kind: type[Message], what: str) -> Message:
    if rb"\u0000" in raw:  # PostgreSQL cannot store it
        raise InputError(f"The LMS's {what} holds a NUL character.")
    try:
        return msgspec.json.decode(raw, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"The LMS's {what} could not be read: {error}.") from None


def course_role(roles: Iterable[str]) -> Role | None:
    """Only a role in the course counts: an institution's instructor does not teach every course."""
    held = set(map(normalize_role, roles))

    def has(name: str) -> bool:
        return any(
            role == f"{COURSE_ROLE}#{name}" or role.startswith(f"{COURSE_ROLE}/{name}#") for role in held
        )

    if TEST_USER in held:
        return None
    if has("Instructor") or has("TeachingAssistant"):
        return Role.STAFF
    # An observer may come as a mentor and a non-credit learner.
    is_learner = f"{COURSE_ROLE}#Learner" in held or (has("Learner") and not has("Mentor"))
    return Role.STUDENT if is_learner else None


def filled(value: object) -> str:
    """An LMS sends a variable such as $User.id back unchanged when it has no value for it."""
    text = "" if value is None else str(value).strip()
    return "" if text.startswith("$") else text


@dataclass
class Participant:
    """Someone in an LMS course. `ids` are of the kinds that rosters have."""

    subject: str
    name: str
    role: Role | None
    ids: dict[str, str]


class Named(Struct, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def described(self, subject: str, role: Role | None, **ids: object) -> Participant:
        name = self.name or f"{self.given_name or ''} {self.family_name or ''}"
        known = {kind: filled(value) for kind, value in (ids | {"email": self.email}).items()}
        return Participant(
            subject,
            " ".join(name.split())[:NAME_CHARACTERS],
            role,
            {kind: value for kind, value in known.items() if value},
        )


class CourseClaim(Struct):
    id: Id
    title: str | None = None
    label: str | None = None

    def __str__(self) -> str:
        return (self.title or self.label or "Untitled course")[:TITLE_CHARACTERS]


class StudentRecord(Struct):
    person_sourcedid: str | None = None


class RosterService(Struct):
    context_memberships_url: str = ""


class DeepLinkSettings(Struct):
    deep_link_return_url: str
    accept_types: list[str]
    data: Any = None


class Claims(Named, kw_only=True):
    sub: Id
    nonce: str
    azp: str | None = None
    version: str = field(name=f"{CLAIM}version")
    message_type: str = field(name=f"{CLAIM}message_type")
    deployment_id: Id = field(name=f"{CLAIM}deployment_id")
    roles: list[str] = field(name=f"{CLAIM}roles")
    target: str = field(name=f"{CLAIM}target_link_uri", default="")
    context: CourseClaim = field(name=f"{CLAIM}context")
    record: StudentRecord | None = field(name=f"{CLAIM}lis", default=None)
    custom: dict[str, Any] = field(name=f"{CLAIM}custom", default_factory=dict)
    roster: RosterService | None = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default=None
    )
    deep_linking: DeepLinkSettings | None = field(
        name="https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings", default=None
    )

    @property
    def participant(self) -> Participant:
        number = self.record and self.record.person_sourcedid
        return self.described(self.sub, course_role(self.roles), sis=number, lms=self.custom.get("user_id"))

    @property
    def is_choosing(self) -> bool:
        return self.message_type == DEEP_LINKING

    @property
    def is_designer(self) -> bool:
        return f"{COURSE_ROLE}#ContentDeveloper" in map(normalize_role, self.roles)

    @property
    def link_code(self) -> str:
        """We send it in two places, since an LMS may keep only one of them when it copies a link."""
        in_address = parse_qs(self.target.partition("?")[2]).get("reading", [""])[0]
        return filled(self.custom.get("reading")) or in_address

    @property
    def copied_from(self) -> list[str] | None:
        """The ids of the LMS courses that this one descends from, or None if the LMS does not say."""
        history = self.custom.get("context_history")
        return history.split(",") if isinstance(history, str) and not history.startswith("$") else None


class ListedMember(Named, kw_only=True):
    user_id: Id | int
    roles: list[str]
    status: str | None = None
    lis_person_sourcedid: str | None = None

    @property
    def participant(self) -> Participant:
        role = course_role(self.roles) if (self.status or "active").lower() == "active" else None
        return self.described(str(self.user_id), role, sis=self.lis_person_sourcedid)


class ListedCourse(Struct):
    id: str | int


class MemberPage(Struct):
    members: list[ListedMember]
    context: ListedCourse | None = None
    next: str | None = None


class KeySet(Struct):
    keys: list[dict[str, Any]]
