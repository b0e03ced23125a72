"""From a verified launch to a place in a course."""

from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone
from lti_tool.models import LtiDeployment

from analytics.errors import InputError
from readsense_site.courses.models import Course, Page, Role
from readsense_site.lti import accounts, contexts, enrolling, links
from readsense_site.lti.handshake import AGAIN, SWITCHED_OFF
from readsense_site.lti.messages import TEST_USER, Claims, course_role, filled
from readsense_site.lti.models import Context, Launch, Member, Platform
from readsense_site.lti.roster import Roster

LIFETIME = timedelta(hours=1)
NOT_SET_UP = "ReadSense is not set up in this course yet. An instructor must open it first."
FINISHED = f"This launch has expired or has already been used. {AGAIN}"


def begin(deployment: LtiDeployment, claims: Claims) -> Launch:
    """Nothing is stored about someone whom we turn away."""
    platform = Platform.objects.get(pk=deployment.registration_id)
    context, participant = contexts.find(deployment, claims), claims.participant
    course = context.course if context else None
    if course and participant.role != Role.STAFF:
        _withdraw_rights(platform, claims, course)
    _check_role(claims)
    if course is None and participant.role != Role.STAFF:
        # A copied course must work for students even if no instructor has opened it yet.
        if context or claims.is_choosing or not links.original(platform, claims, None):
            raise InputError(NOT_SET_UP)
        contexts.connect(deployment, claims)
    with transaction.atomic():
        user = accounts.account_of(platform.issuer, participant)
        if not user.is_active:
            raise InputError("The administrator of ReadSense has closed your account.")
        Launch.objects.filter(expires_at__lt=timezone.now()).delete()
        return Launch.objects.create(
            deployment=deployment,
            user=user,
            claims=msgspec.to_builtins(claims),
            expires_at=timezone.now() + LIFETIME,
        )


@transaction.atomic
def _withdraw_rights(platform: Platform, claims: Claims, course: Course) -> None:
    """A lesser role takes effect even if the launch goes no further."""
    enrolling.lock(course)
    user = accounts.known_account(platform.issuer, claims.sub)
    for member in Member.objects.filter(enrolment__course=course, enrolment__person__user=user or 0):
        if claims.participant.role is None:
            enrolling.let_go(member)
        elif member.enrolment.is_staff:
            enrolling.end_launches(member.enrolment)
            enrolling.change_role(member.enrolment, Role.STUDENT)


def _check_role(claims: Claims) -> None:
    role = claims.participant.role
    if TEST_USER in claims.roles:
        raise InputError(
            "The link reaches ReadSense, but the test student is kept out of the class and its results. "
            "Leave Student View, and open the reading as yourself."
        )
    if filled(claims.custom.get("acting_user")):
        raise InputError("You are acting as another user, and only they may open their data or agree to it.")
    if claims.is_choosing:
        if not claims.may_choose:
            raise InputError("Only the course's instructors, assistants and designers can add a reading.")
    elif role is None and course_role(claims.roles):
        raise InputError(
            "The LMS limits you to a section, and ReadSense shows its staff the whole class. "
            "Ask the course's instructor to lift that limit."
        )
    elif role is None:
        raise InputError(
            "ReadSense opens only for a course's students, instructors and teaching assistants, "
            "and the LMS gives you none of these roles in this course."
        )


class Arrival:
    """A launch that is under way."""

    def __init__(self, code: str) -> None:
        launches = Launch.objects.select_related("deployment", "user__person")
        launch = launches.filter(code=code, expires_at__gt=timezone.now(), user__is_active=True).first()
        if launch is None:
            raise InputError(FINISHED)
        self.launch, self.claims = launch, msgspec.convert(launch.claims, Claims)
        self.platform = Platform.objects.get(pk=launch.deployment.registration_id)
        if not (self.platform.is_active and launch.deployment.is_active):
            raise InputError(SWITCHED_OFF)

    def context(self) -> Context | None:
        return contexts.find(self.launch.deployment, self.claims)

    def course(self) -> Course | None:
        context = self.context()
        return context.course if context else None

    def course_to_choose_in(self) -> Course:
        course = self.course()
        if not (course and self.claims.is_choosing):
            raise InputError(FINISHED)
        staff = course.enrolments.filter(role=Role.STAFF, person=self.launch.user.person_id)
        if self.claims.participant.role == Role.STAFF and not staff.exists():
            raise InputError("You are no longer on this course's staff.")
        return course

    @transaction.atomic
    def join(self, course: Course, earlier: enrolling.Earlier = enrolling.Earlier.ASK) -> Page | None:
        """Returns the reading that the link names. What the LMS has said since the launch stands."""
        enrolling.lock(course)
        launched_at, participant = self.launch.expires_at - LIFETIME, self.claims.participant
        user, context, roster = self.launch.user, self.context(), Roster(course)
        member = Member.objects.filter(enrolment__course=course, enrolment__person=user.person_id).first()
        needs_place = participant.role == Role.STAFF or not self.claims.is_choosing
        if needs_place and not (member and member.confirmed_at > launched_at):
            was_synced = context and context.synced_at
            if member and was_synced and roster.find(participant, user) not in (None, member.enrolment):
                # People can edit their other ids, and only a sync sees whether a classmate has the same.
                participant.ids = {kind: value for kind, value in participant.ids.items() if kind == "lms"}
            enrolling.admit(roster, user, participant, launched_at, earlier)
        if context:
            contexts.note_launch(context, self.claims)
        return links.reading_of(self.platform, self.claims, course) if self.claims.link_code else None
