"""A large body is turned away before it is spooled, unless its route takes it and its sender may send it."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

from django.urls import resolve, reverse

from readsense_site.people.api_tokens import replace_api_token
from readsense_site.tracking.tokens import issue_token
from readsense_site.web.limits import DEFAULT_BODY_BYTES
from tests.lab_world import new_study
from tests.site.test_permissions import ROUTES, TABLES
from tests.world import COURSE_SITE

LARGE = DEFAULT_BODY_BYTES + 1


def answer(site, path, size, start=b"", **headers):
    """Declares `size` bytes and sends only `start`, so an answer shows that the rest was not awaited."""
    with closing(http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=30)) as connection:
        connection.request("POST", path, start, {"Content-Length": str(size), **headers})
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_every_upload_needs_its_sender_and_keeps_its_limit(site, world):
    ids = {"course_id": world.course.pk, "study_id": new_study(world).pk}
    outsider = {"Authorization": f"Bearer {replace_api_token(world.student)}"}
    tried = set()
    for name in {name for table in TABLES.values() for name in table.ALLOWED} - {"tracking:snapshot"}:
        if not all(key.endswith("_id") for key in ROUTES[name]):
            continue
        path = reverse(name, kwargs={key: ids.get(key, 1) for key in ROUTES[name]})
        limit = getattr(resolve(path).func, "max_body_bytes", DEFAULT_BODY_BYTES)
        assert answer(site, path, limit + 1)[0] == 413, name
        if limit > DEFAULT_BODY_BYTES:
            assert (answer(site, path, LARGE)[0], answer(site, path, LARGE, **outsider)[0]) == (401, 404), (
                name
            )
            tried.add(name)
    assert {"readings:list", "readings:edit", "rosters:upload", "lab:api_uploads"} <= tried


def test_a_large_upload_cannot_fill_memory_with_a_plain_field(client, world):
    client.force_login(world.researcher)
    assert (
        client.post(reverse("lab:upload", args=[new_study(world).pk]), {"paths": "x" * 2**25}).status_code
        == 400
    )


def test_a_browser_is_told_on_a_page(site, world):
    status, page = answer(site, reverse("rosters:upload", args=[world.course.pk]), 2**30, Accept="text/html")
    assert status == 413
    assert ">The request is larger than the limit of 20.0\xa0MB.</p>" in page


def test_a_large_snapshot_needs_a_staff_token_at_its_start(site, world):
    def body(sender):
        fields = {"page": "/", "title": "", "css": "", "blocks": [], "html": "x" * 2 * LARGE}
        return json.dumps({"token": issue_token(sender), **fields}).encode()

    for start in body(world.enrolment), bytes(2 * LARGE):
        status, reply = answer(site, "/t/snapshot", 2**23, start)
        assert (status, json.loads(reply)["refused"]) == (403, "token")
    whole = body(world.staff)
    assert answer(site, "/t/snapshot", len(whole), whole, Origin=COURSE_SITE)[0] == 200
