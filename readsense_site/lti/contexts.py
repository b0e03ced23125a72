"""Which of our courses an LMS course opens."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from lti_tool.models import LtiDeployment

from analytics.errors import InputError
from readsense_site.courses.models import Course, StaffInvitation
from readsense_site.lti import sync
from readsense_site.lti.messages import Claims
from readsense_site.lti.models import Context, Member

STALE_AFTER = timedelta(hours=1)


def find(deployment: LtiDeployment, claims: Claims) -> Context | None:
    contexts = Context.objects.select_related("course")
    return contexts.filter(deployment=deployment, lms_id=claims.context.id).first()


@transaction.atomic
def connect(deployment: LtiDeployment, claims: Claims, invitation_link: str | None = None) -> Course:
    """To a new course, or to the one that the invitation is for, which proves that its staff agree."""
    context, _ = Context.objects.select_for_update().get_or_create(
        deployment=deployment, lms_id=claims.context.id
    )
    if context.course is None:  # Otherwise a colleague was quicker
        title = str(claims.context)
        course = Course.objects.create(title=title) if invitation_link is None else _invited(invitation_link)
        context = Context(pk=context.pk, deployment=deployment, lms_id=context.lms_id, title=title)
        context.course = course
        context.save()
        return course
    return context.course


def _invited(link: str) -> Course:
    code = link.strip().rstrip("/").rpartition("/")[2]
    invitation = StaffInvitation.objects.filter(code=code).first() if code.isprintable() else None
    if invitation is None or not invitation.claim():
        raise InputError("That code is wrong, has expired or has been used. Get a new one.")
    if other := Context.objects.filter(course=invitation.course).first():
        raise InputError(
            f"That course is connected to “{other}”. Make a new course, so that the two classes stay apart, "
            "or disconnect it first."
        )
    return invitation.course


def note_launch(context: Context, claims: Claims) -> None:
    context.title, context.launched_at = str(claims.context), timezone.now()
    if claims.roster:
        context.members_url = claims.members_url
    context.save(update_fields=["title", "launched_at", "members_url"])
    is_stale = not context.sync_tried_at or timezone.now() - context.sync_tried_at > STALE_AFTER
    if is_stale and not context.is_syncing:
        sync.ask(context)


@transaction.atomic
def disconnect(course: Course) -> None:
    """Everyone stays in the course, with their data."""
    Member.objects.filter(enrolment__course=course).delete()
    Context.objects.filter(course=course).update(course=None)
