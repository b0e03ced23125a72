"""The real server: its socket, its limits and its processes."""

import http.client
import json
import secrets
import urllib.request
from socket import create_connection
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from benchmarks.ingest.students import BINARY, PING, TEXT, frame, upgrade_request
from benchmarks.site import eventually, running_site
from readsense_site.results.models import StudentSummary
from readsense_site.tracking.models import Batch
from readsense_site.tracking.tokens import issue_token
from tests.site.test_production import readsense
from tests.world import COURSE_SITE, agree, batch, publish_reading, read


def open_socket(site, origin=COURSE_SITE):
    return connect(f"{site.url.replace('http', 'ws')}/t/socket", origin=origin, open_timeout=60, proxy=None)


def ask(socket, message):
    socket.send(message)
    return json.loads(socket.recv(timeout=60))


def hello(token):
    return json.dumps({"token": token, "visit": secrets.token_hex(16), "page": "/notes", "age_ms": 0})


def test_each_batch_is_in_the_database_by_the_time_it_is_acknowledged(site, world):
    with open_socket(site) as socket:
        assert ask(socket, hello(issue_token(agree(world.enrolment)))) == {"ready": True}
        for seq in range(3):
            assert ask(socket, batch(seq)) == {"ack": seq}
            assert Batch.objects.filter(seq=seq).exists()


def test_replies_keep_their_order_around_a_bad_frame(site, world):
    with open_socket(site) as socket:
        ask(socket, hello(issue_token(agree(world.enrolment))))
        for message in (batch(0), b"junk", "text", batch(0), batch(1)):
            socket.send(message)
        replies = [json.loads(socket.recv(timeout=60)) for _ in range(5)]
    assert [reply.get("ack", reply.get("refused")) for reply in replies] == [
        0,
        "malformed",
        "malformed",
        0,
        1,
    ]
    assert Batch.objects.count() == 2


def test_the_socket_admits_only_a_consenting_student_from_a_listed_site(site, world):
    student = issue_token(agree(world.enrolment))
    for message, origin, reason in [
        (hello(student), "https://elsewhere.example", "origin"),
        (hello(student + "x"), COURSE_SITE, "token"),
        (hello(issue_token(world.classmate_enrolment)), COURSE_SITE, "consent"),
        (hello(issue_token(world.staff)), COURSE_SITE, "consent"),
        (batch(0), COURSE_SITE, "malformed"),
    ]:
        with open_socket(site, origin) as socket:
            assert ask(socket, message)["refused"] == reason
            with pytest.raises(ConnectionClosed):
                socket.recv(timeout=60)


def test_a_withdrawal_stops_an_open_socket(site, world):
    with open_socket(site) as socket:
        ask(socket, hello(issue_token(agree(world.enrolment))))
        assert ask(socket, batch(0)) == {"ack": 0}
        agree(world.enrolment, False)
        assert ask(socket, batch(1))["refused"] == "consent"
    assert Batch.objects.count() == 1


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_large_body_is_refused_before_it_is_read(site, is_declared):
    connection = http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=60)
    connection.putrequest("POST", "/t/batches")
    connection.putheader(*(("Content-Length", 10**10) if is_declared else ("Transfer-Encoding", "chunked")))
    connection.endheaders(b"x" if is_declared else b"%x\r\n%s\r\n" % (300_000, bytes(300_000)))
    response = connection.getresponse()
    assert (response.status, json.load(response)["refused"]) == (413, "size")


@pytest.mark.parametrize(
    "flood",
    [frame(PING, bytes(125)), frame(BINARY, b""), b"\x00\x80" + bytes(4)],
    ids=["pings", "messages", "fragments"],
)
def test_a_client_that_floods_and_never_reads_is_ignored_while_others_are_served(site, world, flood):
    [web] = site.children("web")
    port = urlsplit(site.url).port
    with create_connection(("127.0.0.1", port), timeout=60) as line, open_socket(site) as socket:
        assert ask(socket, hello(issue_token(agree(world.enrolment)))) == {"ready": True}
        token = issue_token(agree(world.classmate_enrolment))
        for opening in (upgrade_request(port, COURSE_SITE), frame(TEXT, hello(token).encode())):
            line.sendall(opening)
            line.recv(4096)
        before_bytes = web.memory_info().rss
        line.sendall(b"\x02\x80" + bytes(4) if flood[0] == 0 else b"")  # Begins a message in fragments
        line.settimeout(1)
        with pytest.raises(TimeoutError):
            line.sendall(flood * (50_000_000 // len(flood)))
        assert ask(socket, batch(0)) == {"ack": 0}
        assert web.memory_info().rss - before_bytes < 5_000_000


def test_the_largest_parcel_of_the_snippet_is_no_flood(site, world):
    with open_socket(site) as socket:
        ask(socket, hello(issue_token(agree(world.enrolment))))
        for seq in range(100):
            socket.send(batch(seq))
        assert [json.loads(socket.recv(timeout=60))["ack"] for _ in range(100)] == [*range(100)]


def test_a_killed_worker_is_restarted_and_the_work_is_done(site, world):
    [worker] = site.children("worker", "live")
    worker.kill()
    read(world.enrolment, publish_reading(world.course))
    eventually(StudentSummary.objects.filter(pages=1).exists, timeout_s=120)
    assert site.children("worker", "live") != [worker]


def fresh_site(folder, *options):
    return running_site(*options, READSENSE_DATA_DIR=str(folder), DATABASE_URL="", REDIS_URL="")


def test_a_new_site_is_safe_and_ctrl_c_stops_every_process(tmp_path):
    with fresh_site(tmp_path) as site:
        processes = site.supervisor.children(recursive=True)
        assert "readsense adduser" in site.banner
        assert "sign-in" not in site.banner
        added = readsense("adduser", "ada@example.edu", READSENSE_DATA_DIR=str(tmp_path), DATABASE_URL="")
        assert added.stdout.startswith(f"{site.url}/sign-in/")
        assert site.url.startswith("http://127.0.0.1:")
        with pytest.raises(urllib.error.HTTPError) as missing:
            urllib.request.urlopen(f"{site.url}/nowhere")
        assert b"DEBUG" not in missing.value.read()
    assert len(processes) >= 3
    assert not any(process.is_running() for process in processes)
    assert (tmp_path / "secret_key").stat().st_mode & 0o077 == 0


def test_no_process_outlives_a_killed_supervisor(tmp_path):
    with fresh_site(tmp_path) as site:
        processes = site.supervisor.children()
        site.supervisor.kill()

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(lambda: all(map(has_ended, processes)))
