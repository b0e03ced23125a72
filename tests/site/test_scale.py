"""What keeps the site quick as a class grows. `scripts/bench pages` does the timing."""

import gzip
import json
import subprocess
import sys

from asgiref.sync import async_to_sync
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.http import JsonResponse
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.harness import ROOT
from benchmarks.pages.routes import all_routes
from readsense_site.people.models import Person
from readsense_site.readings.publishing import publish
from readsense_site.web import exports
from readsense_site.web.middleware import CompressPages, StreamDownloads
from tests.site.classroom import SUBJECTS, ask, join, look, markdown, sit
from tests.world import run_jobs


def test_no_page_export_or_api_route_of_a_course_takes_more_queries_for_a_larger_class(client, world):
    page = publish(world.course, "Earth", markdown()).page
    ask(page, "tides")

    def add_student(number):
        student = join(world.course, f"student{number}")
        look(student, page, [20] * len(SUBJECTS))
        sit(student, page, 2, False)
        return student

    def count_queries():
        run_jobs()
        counts = {}
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                if client.get(url).status_code == 200:
                    counts[url] = len(queries)
        return counts

    ids = {"course_id": world.course.pk, "page_id": page.pk, "student_id": add_student(0).pk}
    urls = [
        reverse(route, kwargs={name: ids[name] for name in names})
        for route, names in all_routes()
        if names and set(names) <= set(ids)
    ]
    client.force_login(world.instructor)
    add_student(1), add_student(2)
    count_queries()  # The first look at a student is also logged
    few = count_queries()
    for number in range(3, 10):
        add_student(number)
    assert len(few) > 60
    assert count_queries() == few


def test_a_long_table_is_sent_under_asgi_before_its_last_rows_are_made():
    rows = ([number, "=" + "é" * 99] for number in range(20_000))
    request = ASGIRequest({"method": "GET", "path": "/"}, None)
    response = StreamDownloads(lambda _: exports.csv_response("long", ["n", "text"], rows))(request)

    async def download():
        return [(block, rows.gi_frame is not None) async for block in response]

    blocks, had_rows_left = zip(*async_to_sync(download)(), strict=True)
    assert had_rows_left[0]
    lines = b"".join(blocks).decode("utf-8-sig").splitlines()
    assert lines == ["n,text", *(f"{number},'={'é' * 99}" for number in range(20_000))]


def test_rows_that_are_read_in_parts_each_come_once(db):
    for _ in range(2 * exports.PARTS + 3):
        people = Person.objects.order_by("pk")
        assert list(exports.in_parts(people, list)) == list(people)
        Person.objects.create()


def test_the_site_loads_without_numba():
    code = "import django, sys; django.setup(); import readsense_site.urls; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "False\n"


def test_long_json_is_compressed_once_and_only_on_request(rf):
    rows = {"rows": list(range(300_000))}
    respond = CompressPages(lambda _: JsonResponse(rows))
    packed = respond(rf.get("/", headers={"accept-encoding": "gzip"}))
    assert (packed["Content-Encoding"], packed["Content-Length"]) == ("gzip", str(len(packed.content)))
    assert json.loads(gzip.decompress(packed.content)) == json.loads(respond(rf.get("/")).content) == rows
