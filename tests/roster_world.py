"""Imports through the pages, as an instructor does."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from readsense_site.rosters.models import Entry

CLASS_LIST = "Name,Email,Student ID,Section,Essay /20\nAda Roe,ada@uni.example,0041,A,17\nBo Lund,,0042,B,\n"


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def preview(user, course, text, name="list.csv"):
    file = SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())
    return client_of(user).post(reverse("rosters:upload", args=[course.pk]), {"file": file}, follow=True)


def confirm(page, **changes):
    """Sends the preview's form as it stands, apart from `changes`."""
    form = dict(re.findall(r'name="(row-\d+)" value="(take)" checked', page.text))
    form |= {f"item-{n}": "shown" if row[2] else "staff" for n, row in enumerate(page.context["items"])}
    form |= {"quiz": page.context["quiz"], "draft": page.context["signed"], **changes}
    return page.client.post(page.wsgi_request.path, form, follow=True)


def import_file(world, text=CLASS_LIST, name="list.csv", **changes):
    return confirm(preview(world.instructor, world.course, text, name), **changes)


def entry_of(name):
    return Entry.objects.get(name=name)


def scores_seen(client, enrolment):
    rows = client.get(reverse("api:student_scores", args=[enrolment.course_id, enrolment.pk])).json()
    return [row["mark"] or row["points"] for row in rows]
