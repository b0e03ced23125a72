"""What the roster does when anyone joins or leaves a course, by whatever way."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save
from django.dispatch import receiver

from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.people.models import Person, User
from readsense_site.rosters import accounts, identities
from readsense_site.rosters.matching import account_address
from readsense_site.rosters.models import Entry


@receiver(pre_save, sender=Enrolment)
def keep_course_only_accounts_in(instance: Enrolment, **_: Any) -> None:
    gains_a_place = instance.pk is None or instance.is_staff
    if gains_a_place and User.objects.filter(person=instance.person_id, email=None).exists():
        raise accounts.CourseOnlyError


@receiver(post_save, sender=Enrolment)
def take_listed_place(instance: Enrolment, created: bool, **_: Any) -> None:
    """Someone who joins by link under a listed address is that student, pending proof."""
    if created and instance.role == Role.STUDENT and (address := account_address(instance)):
        for entry in accounts.untouched_entries(instance.course).filter(address=address)[:1]:
            accounts.move(entry, instance)


@receiver(post_delete, sender=Entry)
def forget(instance: Entry, **_: Any) -> None:
    """A student who exists only through the roster leaves nothing behind. Their enrolment goes next."""
    student = instance.enrolment
    identities.in_course(student.course_id).filter(person=student.person_id).delete()
    orphan = Person.objects.filter(pk=student.person_id, enrolments=None, user__email__isnull=True)
    transaction.on_commit(orphan.delete)


@receiver(pre_delete, sender=Course)
def forget_ids(instance: Course, **_: Any) -> None:
    """They are filed under the course's id, and its entries may outlast it for a moment."""
    identities.in_course(instance.pk).delete()
