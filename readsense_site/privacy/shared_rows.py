"""Finding a person in tables with no key to them, and their own part of rows that hold more."""

from collections.abc import Iterator

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Q

from readsense_site.courses import changes
from readsense_site.courses.models import LAB_RESULTS, Consent
from readsense_site.lab.deleting import own_companions
from readsense_site.lab.models import Upload
from readsense_site.people.accounts import LINK_MAIL_JOB
from readsense_site.people.models import Identity
from readsense_site.privacy.subjects import Subject
from readsense_site.privacy.tables import Row
from readsense_site.questions.models import Answer
from readsense_site.rosters import identities
from readsense_site.rosters.links import MAIL_JOB
from readsense_site.rosters.models import MailedLink

WITHHELD = "not yet released by staff"


def sessions(subject: Subject) -> Q:
    """Django keeps no index of whose each is."""
    if subject.account is None:
        return Q(pk__in=[])
    key = str(subject.account.pk)
    return Q(
        pk__in=[one.pk for one in Session.objects.iterator() if one.get_decoded().get(SESSION_KEY) == key]
    )


def mailed_links(subject: Subject) -> Q:
    return Q(address__in=subject.addresses)


def jobs(subject: Subject) -> Q:
    """A job's error may quote an address."""
    links = MailedLink.objects.filter(mailed_links(subject)).values_list("pk", flat=True)
    students = [each.pk for each in subject.enrolments]
    return (
        Q(kind=MAIL_JOB, key__in=list(links))
        | Q(kind=LINK_MAIL_JOB, key__in=[subject.account.pk] if subject.account else [])
        | Q(kind=changes.UPDATE_STUDENT, key__in=students)
    )


def own_identities(subject: Subject) -> Iterator[Row]:
    known = Identity.objects.filter(person=subject.person).order_by("pk")
    for entry in [] if subject.by_administrator else subject.unproven_entries:
        known = known.exclude(issuer__startswith=identities.issuer(entry.enrolment.course_id))
    yield from map(dict, known.values("issuer", "subject"))


def own_consents(subject: Subject) -> Iterator[Row]:
    """A choice about lab results names the participant, which staff holding a code must not learn."""
    choices = Consent.objects.filter(enrolment__in=subject.enrolments).select_related("enrolment__course")
    may_see_lab = subject.by_administrator or (subject.account and subject.account.email)
    for choice in choices if may_see_lab else choices.exclude(purpose=LAB_RESULTS):
        facts = ("purpose", "subject", "granted", "notice_version", "chosen_at")
        yield {"course": choice.enrolment.course.title, **{name: getattr(choice, name) for name in facts}}


def own_answers(subject: Subject) -> Iterator[Row]:
    answers = Answer.objects.filter(enrolment__in=subject.enrolments).select_related("question__page__course")
    for answer in answers.order_by("pk"):
        page = answer.question.page
        yield {
            "course": page.course.title,
            "page": str(page),
            "question": answer.question.text,
            "answer": str(answer),
            "is_right": answer.is_right,
            "answered_at": answer.answered_at,
        }


def own_entries(subject: Subject) -> Iterator[Row]:
    for entry in subject.entries:
        course = entry.enrolment.course
        scores = [
            {
                "item": str(item),
                "out_of": item.max_points,
                "attempts": entry.scores[str(item.pk)]
                if item.is_shown or subject.by_administrator
                else WITHHELD,
            }
            for item in course.score_items.all()
            if str(item.pk) in entry.scores
        ]
        facts = {"name": entry.name, "ids": entry.ids, "address": entry.address}
        yield {"course": course.title, **facts, "scores": scores}


def originals(subject: Subject) -> Q:
    return Q(pk__in=Upload.objects.filter(recordings__participant__in=subject.participants).values("pk"))


def sole_originals(subject: Subject) -> list[Upload]:
    """With their companions. Any other may name other people even in its path."""
    mains = [
        upload
        for upload in Upload.objects.filter(originals(subject)).order_by("pk")
        if not upload.recordings.exclude(participant__in=subject.participants).exists()
    ]
    return [upload for upload in (*mains, *own_companions(mains)) if upload.file]


def own_originals(subject: Subject) -> Iterator[Row]:
    for upload in sole_originals(subject):
        facts = {"file": upload.name, "size_bytes": upload.size_bytes, "uploaded_at": upload.created_at}
        yield {"id": upload.pk, "study": upload.study.title, **facts}


def links(subject: Subject) -> Q:
    return Q(pk__in=list(subject.links.values_list("pk", flat=True)))
