"""Finding a student of the LMS on the course's roster. A name never decides."""

from functools import cached_property

from django.db.models import Q

from readsense_site.courses.models import Course, Enrolment, Role
from readsense_site.lti.messages import Participant
from readsense_site.lti.models import Context, Platform
from readsense_site.people.models import Identity, Person, User
from readsense_site.rosters import accounts, codes, identities
from readsense_site.rosters.matching import STABLE_KINDS, account_address, name_key
from readsense_site.rosters.models import Entry


def has_own_sign_in(student: Enrolment) -> bool:
    """Staff can type any id into a roster, so an id alone must not open what such an account has read."""
    return bool(account_address(student)) and not student.person.user.is_from_lms


class Roster:
    def __init__(self, course: Course) -> None:
        self.course = course

    def find(self, participant: Participant, user: User) -> Enrolment | None:
        """The one student whom these ids name, unless that is another user of the LMS."""
        ids = {kind: identities.comparable(value) for kind, value in participant.ids.items()}
        holders = self._holders(self._vouched(ids))
        if not holders and "email" in ids:  # Someone who joined by link
            holders = set(User.objects.filter(email=ids["email"]).values_list("person", flat=True))
        if len(holders) != 1:
            return None
        students = self.course.enrolments.select_related("person__user", "roster_entry")
        student = students.filter(person__in=holders, role=Role.STUDENT).first()
        if student is None or student.person_id == user.person_id:
            return student
        if account_address(student) and student.person.user.is_from_lms:
            return None
        listed = identities.in_course(self.course.pk).filter(person=student.person_id)
        known = {(each.issuer.rpartition(":")[2], each.subject) for each in listed}
        stable_kinds = {kind for kind, _ in known if kind in STABLE_KINDS}
        fits = [(kind, ids[kind]) in known for kind in stable_kinds if kind in ids]
        # People can change their address, so it counts only for a student who has no better id.
        return student if all(fits) and (fits or not stable_kinds) else None

    def _vouched(self, ids: dict[str, str]) -> dict[str, str]:
        """Moodle lets people type their own number, so it may back another id up, but not stand alone."""
        return {kind: value for kind, value in ids.items() if kind != "sis" or self.has_locked_numbers}

    def _holders(self, ids: dict[str, str]) -> set[int]:
        pairs = (
            Q(issuer=identities.issuer(self.course.pk, kind), subject=identities.comparable(value))
            for kind, value in ids.items()
        )
        named = Identity.objects.filter(Q(Q(pk__in=[]), *pairs, _connector=Q.OR))
        return set(named.values_list("person", flat=True))

    def hand_over(self, student: Enrolment, user: User) -> None:
        """The place, with its reading and choices, goes to an account that is not yet in the course."""
        former = student.person
        held = former.identities.filter(
            Q(issuer__startswith=identities.issuer(self.course.pk)) | Q(issuer=f"course:{self.course.key}")
        )
        held.update(person=user.person)
        Enrolment.objects.filter(pk=student.pk).update(person=user.person)
        Person.objects.filter(pk=user.person_id, name="").update(name=former.name)
        if not account_address(student):
            Person.objects.filter(pk=former.pk, enrolments=None).delete()
        student.person = user.person

    def list_student(self, student: Enrolment, participant: Participant, found: Enrolment | None) -> None:
        """Gives the student their line of the roster, so that later imports of scores find them."""
        entry = Entry.objects.filter(enrolment=student).defer("scores").first()
        if entry is None and found and found != student and hasattr(found, "roster_entry"):
            entry, found = found.roster_entry, student
            accounts.connect(entry, student.person.user)
        vouched = self._vouched(participant.ids)
        ids = {kind: value[: identities.MAX_ID_CHARACTERS] for kind, value in vouched.items()}
        if "sis" in ids:
            ids.pop("email", None)
        if entry is None:
            # Without a line, a possible double is shown to staff, who can pair the two.
            if (
                not ids
                or name_key(participant.name) in self.unclaimed_names
                or self._claims_a_line(participant)
            ):
                return
            entry = Entry.objects.create(enrolment=student, name=str(student), ids=ids)
        elif found == student:
            proven = {"awaits_proof": False, "code_digest": "", "unused_code": ""}
            Entry.objects.filter(pk=entry.pk).update(ids=ids | entry.ids, **proven)
        else:
            return
        Identity.objects.bulk_create(
            [
                Identity(
                    person_id=student.person_id,
                    issuer=identities.issuer(self.course.pk, kind),
                    subject=identities.comparable(value),
                )
                for kind, value in ids.items()
            ],
            ignore_conflicts=True,
        )

    def _claims_a_line(self, participant: Participant) -> bool:
        return not self.has_locked_numbers and bool(self._holders(participant.ids))

    @cached_property
    def has_locked_numbers(self) -> bool:
        own = Context.objects.filter(course=self.course).values("deployment__registration")
        return Platform.objects.filter(pk__in=own, has_locked_numbers=True).exists()

    @cached_property
    def unclaimed_names(self) -> set[str]:
        unclaimed = codes.open_entries().filter(enrolment__course=self.course)
        return set(map(name_key, unclaimed.values_list("name", flat=True)))
