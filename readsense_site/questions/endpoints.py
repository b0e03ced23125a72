"""What the snippet's questions module calls. None of it needs consent to recording."""

from typing import Annotated

import msgspec
from django.db import transaction
from django.http import HttpRequest

from analytics.errors import InputError
from readsense_site.courses.models import Course, Enrolment, Page
from readsense_site.questions import answering
from readsense_site.questions.models import Understanding
from readsense_site.tracking import sessions
from readsense_site.tracking.origins import sending_site
from readsense_site.tracking.rates import allowance_of
from readsense_site.tracking.refusals import Refused, Reply, parse
from readsense_site.tracking.tokens import issue_token
from readsense_site.tracking.views import endpoint
from readsense_site.tracking.visits import PagePath


class AboutPage(sessions.SessionRequest, kw_only=True):
    page: PagePath


class SentRating(AboutPage, kw_only=True):
    step: Annotated[int, msgspec.Meta(ge=1, le=5)]


class SentAnswers(AboutPage, kw_only=True):
    choices: dict[int, str]


@endpoint
def questions(request: HttpRequest) -> Reply:
    _, reader, page = identify(request, parse(request.body, AboutPage))
    return reply(page, reader) if page and not (reader and reader.is_staff) else {"sheet": None}


@endpoint
@transaction.atomic
def rating(request: HttpRequest) -> Reply:
    sent = parse(request.body, SentRating)
    course, reader, page = identify(request, sent)
    reader = reader or sessions.new_anonymous_reader(course, request.META["REMOTE_ADDR"])
    student, page = admit(reader, page)
    answering.rate(student, page, Understanding(sent.step))
    return reply(page, student) | {"token": issue_token(student)}


@endpoint
def answers(request: HttpRequest) -> Reply:
    sent = parse(request.body, SentAnswers)
    student, page = admit(*identify(request, sent)[1:])
    try:
        answering.answer(student, page, sent.choices)
    except InputError as error:
        raise Refused("malformed", str(error)) from None
    return reply(page, student)


def identify(request: HttpRequest, sent: AboutPage) -> tuple[Course, Enrolment | None, Page | None]:
    course, reader = sessions.identify(sent, request.headers)
    if sent.token and not reader:
        raise Refused("token", "Your sign-in has expired. Please load the page again.")
    page = course.pages.filter(origin=sending_site(course, request.headers), path=sent.page).first()
    return course, reader, page if page and answering.takes_ratings(page) else None


def admit(reader: Enrolment | None, page: Page | None) -> tuple[Enrolment, Page]:
    if reader is None or reader.is_shut_out:
        raise Refused("token", "Sign in to answer.")
    if reader.is_staff:
        raise Refused("token", "Only students rate and answer.")
    if page is None:
        raise Refused("malformed", "This page has no questions.")
    allowance_of(reader.pk).spend(0)
    return reader, page


def reply(page: Page, reader: Enrolment | None) -> Reply:
    return {"sheet": msgspec.to_builtins(answering.sheet(page, reader))}
