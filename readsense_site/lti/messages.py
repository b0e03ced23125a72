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
from readsense_site.lti.fetching import with_query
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


def course_role(roles: Iterable[str], is_section_limited: bool = False) -> Role | None:
    """Only a role in the course counts. Our staff see a whole course, so a section's teacher is not one."""
    held = set(map(normalize_role, roles))

    def has(name: str) -> bool:
        return any(
            role == f"{COURSE_ROLE}#{name}" or role.startswith(f"{COURSE_ROLE}/{name}#") for role in held
        )

    if TEST_USER in held:
        return None
    if (has("Instructor") or has("TeachingAssistant")) and not is_section_limited:
        return Role.STAFF
    # An observer may come as a mentor and a non-credit learner.
    is_learner = f"{COURSE_ROLE}#Learner" in held or (has("Learner") and not has("Mentor"))
    return Role.STUDENT if is_learner else None


def filled(value: object) -> str:
    """An LMS sends a variable such as $User.id back unchanged when it has no value for it."""
    text = "" if value is None else str(value).strip()
    return "" if text.startswith("$") else text


def section_names(value: object) -> list[str] | None:
    """Canvas sends a JSON list as text. None if the LMS does not say."""
    try:
        names = msgspec.json.decode(filled(value), type=list[str])
    except msgspec.DecodeError:
        return None
    return sorted({" ".join(name.replace("\0", "").split())[:TITLE_CHARACTERS] for name in names} - {""})


@dataclass
class Participant:
    """Someone in an LMS course. `ids` are of the kinds that rosters have."""

    subject: str
    name: str
    role: Role | None
    ids: dict[str, str]
    sections: list[str] | None


class Named(Struct, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def described(
        self, subject: str, roles: list[str], number: object, custom: dict[str, Any]
    ) -> Participant:
        name = self.name or f"{self.given_name or ''} {self.family_name or ''}"
        ids = {"sis": filled(number), "lms": filled(custom.get("user_id")), "email": filled(self.email)}
        return Participant(
            subject,
            " ".join(name.split())[:NAME_CHARACTERS],
            course_role(roles, is_section_limited=custom.get("section_limited") in (True, "true")),
            {kind: value for kind, value in ids.items() if value},
            section_names(custom.get("sections")),
        )


class CourseClaim(Struct):
    id: Id
    title: str | None = None
    label: str | None = None

    def __str__(self) -> str:
        return (self.title or self.label or "Untitled course")[:TITLE_CHARACTERS]


class ResourceLink(Struct):
    id: Id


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
    target: Annotated[str, msgspec.Meta(min_length=1)] = field(name=f"{CLAIM}target_link_uri")
    resource_link: ResourceLink | None = field(name=f"{CLAIM}resource_link", default=None)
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
        return self.described(self.sub, self.roles, self.record and self.record.person_sourcedid, self.custom)

    @property
    def is_choosing(self) -> bool:
        return self.message_type == DEEP_LINKING

    @property
    def may_choose(self) -> bool:
        """Designers and the teachers of one section too, as choosing a reading shows no student."""
        is_designer = f"{COURSE_ROLE}#ContentDeveloper" in map(normalize_role, self.roles)
        return is_designer or course_role(self.roles) == Role.STAFF

    @property
    def members_url(self) -> str:
        """Canvas adds each member's custom parameters if given the course's own link id, which is its id."""
        url = self.roster.context_memberships_url if self.roster else ""
        return with_query(url, {"rlid": self.context.id}) if url and "section_limited" in self.custom else url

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


class MemberMessage(Struct):
    custom: dict[str, Any] = field(name=f"{CLAIM}custom", default_factory=dict)


class ListedMember(Named, kw_only=True):
    user_id: Id | int
    roles: list[str]
    status: str | None = None
    lis_person_sourcedid: str | None = None
    message: list[MemberMessage] | None = None

    @property
    def participant(self) -> Participant:
        roles = self.roles if (self.status or "active").lower() == "active" else []
        custom = self.message[0].custom if self.message else {}
        return self.described(str(self.user_id), roles, self.lis_person_sourcedid, custom)


class ListedCourse(Struct):
    id: str | int


class MemberPage(Struct):
    members: list[ListedMember]
    context: ListedCourse | None = None
    next: str | None = None


class KeySet(Struct):
    keys: list[dict[str, Any]]
