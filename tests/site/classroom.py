"""A reading with a question, and students who read it in exactly the way that a test needs."""

import json

import numpy as np
from django.conf import settings
from django.test import Client

from analytics.simulation.layout import geometry_tables, lay_out
from analytics.visit.wire import Batch, Table, encode_batch
from readsense_site.courses.edits import written_blocks
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.people.models import User
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.tokens import issue_token
from tests.world import agree, start_visit

SUBJECTS = ["tides", "comets", "glaciers", "volcanoes", "deserts", "rivers", "forests", "reefs"]
SCREEN = (800, 140)  # Holds one paragraph


def paragraph(subject):
    return " ".join(f"{subject}{number}" for number in range(60)) + "."


def markdown(subjects=SUBJECTS):
    return "\n\n".join(map(paragraph, subjects))


def block_on(page, subject):
    return next(block for block in written_blocks(page) if block.text.startswith(subject))


def ask(page, subject):
    block = block_on(page, subject)
    return page.questions.create(
        block=block,
        quote=block.text,
        text=f"What of {subject}?",
        choices=["Wrong one", "Right one"],
        right_choice=1,
        explanation="Because it is so.",
    )


def join(course, name):
    user = User.objects.create_user(f"{name}@example.org", name)
    return enrol(course, user.person, Role.STUDENT)


def signed_in(enrolment):
    client = Client()
    client.force_login(enrolment.person.user)
    return client


def look(student, page, seconds, blocks=None):
    """The student agrees, and keeps each block on the screen for that many seconds. None passes it by."""
    blocks = blocks or [block.as_seen() for block in written_blocks(page)]
    layout = lay_out(blocks, SCREEN[0])
    batches = [Batch(seq, 0, 0, *tables) for seq, tables in enumerate(geometry_tables(blocks, layout))]
    scrolls, now_ms = [], 0
    for placed, stay_s in zip(layout, seconds, strict=False):
        if stay_s:
            scrolls.append([now_ms, 0, 0, placed.box.top - 5])
            now_ms += round(stay_s * 1000)
    tables = {
        Table.SCROLL: np.array(scrolls),
        Table.VIEWPORT: np.array([[0, *SCREEN, 0, 0, *SCREEN, 100]]),
        Table.VISIBILITY: np.array([[0, 1]]),
    }
    visit = start_visit(agree(student), page.path, page.origin or settings.SITE_URL)
    replies = ingest(visit, map(encode_batch, [*batches, Batch(len(batches), 0, now_ms, tables)]))
    assert all("ack" in reply for reply in replies)


def call(name, page, student=None, origin=None, **body):
    """As the snippet does."""
    sent = {"course": page.course.key, "token": student and issue_token(student), "page": page.path, **body}
    headers = {"origin": origin or page.origin or settings.SITE_URL}
    return Client().post(f"/t/{name}", json.dumps(sent), content_type="text/plain", headers=headers)


def sit(student, page, rating, *marks):
    """Rates, and then answers the questions in order, rightly or wrongly."""
    assert call("rating", page, student, step=rating).status_code == 200
    questions = zip(page.questions.all(), marks, strict=False)
    choices = {question.pk: "Right one" if is_right else "Wrong one" for question, is_right in questions}
    assert call("answers", page, student, choices=choices).status_code == 200
