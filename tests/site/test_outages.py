"""The database or Redis goes away, or the disk fills. `scripts/bench faults` does the same under load."""

import asyncio
import contextlib
import io
import resource
import socket
import sqlite3
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.db import Error, OperationalError, connection, connections
from django.db.utils import ConnectionHandler
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from environ import Env

from benchmarks.services import answers, running_postgresql
from benchmarks.site import eventually
from readsense_site.backends.cache import RedisOrLocalCache, local
from readsense_site.courses.members import remove
from readsense_site.privacy.export import archive
from readsense_site.privacy.subjects import Subject
from readsense_site.settings import POSTGRESQL_OPTIONS
from readsense_site.tracking import turns
from readsense_site.tracking.ingest import admit, commit, ingest
from readsense_site.tracking.models import Batch, Visit
from readsense_site.web.middleware import in_blocks
from readsense_site.web.outages import is_outage
from tests.conftest import skip_outside_ci
from tests.world import agree, batch, publish_reading, start_visit


@contextlib.contextmanager
def failing_to_commit():
    """SQLite can write no byte; PostgreSQL drops the connection after a transaction's last statement."""

    def drop_after_jobs(execute, sql, *rest):
        execute(sql, *rest)
        if "INSERT INTO jobs_job" in sql:
            with socket.fromfd(connection.connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as line:
                line.shutdown(socket.SHUT_RDWR)

    if connection.vendor == "postgresql":
        with connection.execute_wrapper(drop_after_jobs):
            yield
        return
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_batch_whose_commit_fails_is_not_acknowledged_and_can_be_sent_again(transactional_db, world):
    visit = start_visit(agree(world.enrolment))
    with failing_to_commit():
        [reply] = ingest(visit, [batch(0)])
    assert (reply["refused"], Batch.objects.count()) == ("unavailable", 0)
    assert (ingest(visit, [batch(0)]), Batch.objects.count()) == ([{"ack": 0}], 1)


def fill_a_database(*_):
    with contextlib.closing(sqlite3.connect(":memory:")) as tiny:
        try:
            tiny.executescript("PRAGMA max_page_count = 1; CREATE TABLE full (x)")
        except sqlite3.Error as error:
            raise OperationalError from error


@pytest.mark.parametrize("path", ["/", "/api/courses/"])
def test_pages_say_that_the_site_is_briefly_unavailable(world, path):
    client = Client(raise_request_exception=False)
    client.force_login(world.instructor)
    with connection.execute_wrapper(fill_a_database):
        response = client.get(path)
    assert (response.status_code, response["Retry-After"]) == (503, "30")
    assert b"Try again in a minute" in response.content
    with connection.execute_wrapper(lambda *_: 1 / 0):
        assert client.get(path).status_code == 500


def test_a_wrong_query_is_no_outage(db):
    with pytest.raises(Error) as raised, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM nowhere")
    assert not is_outage(raised.value)


def test_without_redis_sign_in_works_and_guessing_is_still_limited(world, settings, monkeypatch):
    def signs_in(password):
        form = {"login": world.student.email, "password": password}
        return Client().post("/accounts/login/", form).status_code == 302

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    world.student.set_password("right")
    world.student.save()
    monkeypatch.setattr(RedisOrLocalCache, "avoid_until_s", 0)
    local.clear()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        backend = "readsense_site.backends.cache.RedisOrLocalCache"
        settings.CACHES = {
            "default": {"BACKEND": backend, "LOCATION": f"redis://127.0.0.1:{deaf.getsockname()[1]}"}
        }
        assert signs_in("right")
        assert not any(signs_in("wrong") for _ in range(5))
        assert not signs_in("right")


@pytest.fixture
def own_postgresql():
    with contextlib.ExitStack() as stack:
        try:
            yield stack.enter_context(running_postgresql())
        except FileNotFoundError as error:
            skip_outside_ci(str(error))


def test_the_pool_fails_while_postgresql_is_down_and_then_lends_no_dead_connection(db, own_postgresql):
    config = Env.db_url_config(own_postgresql.url, engine="readsense_site.backends.postgresql")
    config["OPTIONS"] = POSTGRESQL_OPTIONS | {"pool": POSTGRESQL_OPTIONS["pool"] | {"min_size": 10}}
    own = ConnectionHandler({"default": {}, "own": config})["own"]

    def ask():
        with contextlib.closing(own), own.cursor() as cursor:
            return cursor.execute("SELECT 1").fetchone()

    with contextlib.closing(own.pool):
        own.pool.open(wait=True)
        with own_postgresql.down():
            pass
        eventually(lambda: answers(own_postgresql))
        assert ask() == (1,)
        with own_postgresql.down(), pytest.raises(OperationalError) as raised:
            eventually(lambda: not ask())  # Backends take a moment to notice
        assert is_outage(raised.value)
        eventually(lambda: answers(own_postgresql))
        assert ask() == (1,)


def in_thread(threads, work, *arguments):
    def run():
        try:
            return work(*arguments)
        finally:
            connections.close_all()

    return threads.submit(run)


def test_two_writers_with_the_same_batches_store_each_once(transactional_db, world):
    visits = [start_visit(agree(each)) for each in [world.enrolment, world.classmate_enrolment] * 10]
    groups = [[admit(visit, batch(seq)) for visit in visits] for seq in range(10)]
    with ThreadPoolExecutor(2) as threads:
        sent = [in_thread(threads, commit, group[::step]) for group in groups for step in (1, -1)]
    assert all("ack" in reply for replies in sent for reply in replies.result())
    assert Batch.objects.count() == 200


def test_a_batch_that_arrives_while_its_student_is_removed_does_not_undo_that(transactional_db, world):
    visit, sent = start_visit(agree(world.enrolment)), []

    def send_after_batches_go(execute, sql, *rest):
        result = execute(sql, *rest)
        if sql.startswith('DELETE FROM "tracking_batch"'):
            sent.append(in_thread(threads, ingest, visit, [batch(0)]))
            time.sleep(0.5)
        return result

    with ThreadPoolExecutor(1) as threads, connection.execute_wrapper(send_after_batches_go):
        remove(world.enrolment)
    assert sent[0].result()[0]["refused"] == "consent"
    assert not Visit.objects.exists()


def test_a_rush_over_http_takes_turns_and_a_slow_sender_holds_none(monkeypatch):
    monkeypatch.setattr(turns, "MAX_WAIT_S", 0.05)

    async def slow_view(scope, receive, send):
        assert (await receive())["body"] == b"batch"
        await asyncio.sleep(0.2)
        await send({"status": 200})

    async def post(application, is_complete):
        incoming, sent = asyncio.Queue(), asyncio.Queue()
        incoming.put_nowait({"type": "http.request", "body": b"batch", "more_body": not is_complete})
        await application({"path": turns.PATH}, incoming.get, sent.put)
        return sent.get_nowait()["status"]

    async def rush():
        application = turns.TakeTurns(slow_view)
        stalled = [asyncio.create_task(post(application, False)) for _ in range(turns.AT_ONCE)]
        statuses = await asyncio.gather(*(post(application, True) for _ in range(turns.AT_ONCE + 2)))
        assert not any(task.done() for task in stalled)
        return [*statuses, await post(application, True)]

    assert asyncio.run(rush()) == [200] * turns.AT_ONCE + [503, 503, 200]


def test_the_log_of_a_failed_request_leaves_out_the_secret_in_its_address(world, monkeypatch, caplog):
    monkeypatch.setattr("readsense_site.people.invitations.joining_page", lambda *_: 1 / 0)
    code = world.course.invitations.create().code
    Client(raise_request_exception=False).get(reverse("courses:join_staff", args=[code]))
    assert [record.getMessage() for record in caplog.records] == [
        "Internal Server Error: " + reverse("courses:join_staff", args=["HIDDEN"])
    ]


def test_a_download_of_ones_data_holds_no_connection_while_it_waits_for_its_reader(
    transactional_db, world, monkeypatch
):
    monkeypatch.setattr("readsense_site.web.middleware.STREAM_BLOCK_BYTES", 1)
    monkeypatch.setattr("readsense_site.privacy.export.archive.SEND_BYTES", 1)
    page = publish_reading(world.course)
    Visit.objects.bulk_create(
        Visit(enrolment=world.enrolment, page=page, browser_id=str(number), started_at=timezone.now())
        for number in range(250)
    )
    content = io.BytesIO()

    def look():
        # SQLite's connection stays, but an open cursor would stop its log from being emptied.
        if connection.vendor == "sqlite":
            return connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        return connection.connection

    async def read_slowly():
        async for block in in_blocks(iter(archive.download(Subject(world.student.person)))):
            content.write(block)
            assert not await sync_to_async(look)()

    async_to_sync(read_slowly)()
    assert zipfile.ZipFile(content).read("tables/tracking-visit.csv").count(b"\n") == 251
