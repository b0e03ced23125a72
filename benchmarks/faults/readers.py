"""Students who deliver as tracker_js/delivery does: by socket, then by HTTP, then again after a pause."""

import base64
import http.client
import json
import random
import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from benchmarks.site import eventually

SOCKET_TIMEOUT_S = 6
HTTP_TIMEOUT_S = 20
BLOCKED_S = 60

Reply = dict[str, Any]


@dataclass
class Reading:
    """What one visit records."""

    origin: str
    path: str
    began_s: float
    batches: Sequence[bytes]


@dataclass
class Delivery:
    url: str
    token: str
    reading: Reading
    browser_id: str = field(default_factory=lambda: secrets.token_hex(16))
    made: int = 0
    sent: int = 0
    refused: int = 0
    waits_s: dict[int, float] = field(default_factory=dict)  # From made to acknowledged, by sequence number
    socket: ClientConnection | None = None
    blocked_until_s: float = 0

    def hello(self) -> dict[str, object]:
        age_ms = 1000 * (time.time() - self.reading.began_s)
        return {"token": self.token, "visit": self.browser_id, "page": self.reading.path, "age_ms": age_ms}

    def run(self, period_s: float, stop: threading.Event) -> None:
        """Makes a batch each period until told to stop, and returns once all are acknowledged."""
        began_s, failures = time.monotonic(), 0
        while len(self.waits_s) < (self.made if stop.is_set() else len(self.reading.batches)):
            if not stop.is_set():
                self.made = min(int((time.monotonic() - began_s) / period_s) + 1, len(self.reading.batches))
            held = [seq for seq in range(self.made) if seq not in self.waits_s]
            replies = self.exchange([self.reading.batches[seq] for seq in held]) if held else []
            for reply in replies:
                if "ack" in reply:
                    self.waits_s[reply["ack"]] = time.monotonic() - began_s - reply["ack"] * period_s
                elif reply["refused"] in ("rate", "unavailable"):
                    self.refused += 1
                else:
                    raise RuntimeError(f"The snippet would have dropped its data: {reply}")
            failures = 0 if len(self.waits_s) == self.made else failures + 1
            backoff_s = min(0.5 * 2**failures, 30) * random.uniform(0.5, 1.5)
            time.sleep(backoff_s if failures else max(0, began_s + self.made * period_s - time.monotonic()))
        self.close_socket()

    def exchange(self, batches: Sequence[bytes]) -> list[Reply]:
        if self.socket or time.monotonic() > self.blocked_until_s:
            try:
                return self.by_socket(batches)
            except (OSError, WebSocketException):
                self.close_socket()
        return self.by_http(batches)

    def by_socket(self, batches: Sequence[bytes]) -> list[Reply]:
        deadline_s = time.monotonic() + SOCKET_TIMEOUT_S
        if self.socket is None:
            self.blocked_until_s = time.monotonic() + BLOCKED_S
            self.socket = connect(
                f"ws{self.url[4:]}/t/socket",
                additional_headers={"Origin": self.reading.origin},
                open_timeout=SOCKET_TIMEOUT_S,
                close_timeout=0,
                proxy=None,
            )
            self.socket.send(json.dumps(self.hello()))
            if "ready" not in (reply := json.loads(self.socket.recv(deadline_s - time.monotonic()))):
                self.close_socket()
                return [reply]
            self.blocked_until_s = 0
        for batch in batches:
            self.sent += 1
            self.socket.send(batch)
        return [json.loads(self.socket.recv(deadline_s - time.monotonic())) for _ in batches]

    def by_http(self, batches: Sequence[bytes]) -> list[Reply]:
        self.sent += len(batches)
        body = json.dumps(self.hello() | {"batches": [base64.b64encode(each).decode() for each in batches]})
        _, text = request(self.url, "/t/batches", body, {"Origin": self.reading.origin})
        try:
            answer = json.loads(text)
        except ValueError:
            return []
        return answer.get("replies", [answer])

    def close_socket(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket = None


def request(url: str, path: str, body: str | None, headers: dict[str, str]) -> tuple[int, bytes]:
    """The status is 0 if there was no answer."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=HTTP_TIMEOUT_S)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    except (OSError, http.client.HTTPException):
        return 0, b""
    finally:
        connection.close()


@dataclass
class Reader:
    url: str
    token: str
    enrolment_id: int
    deliveries: list[Delivery] = field(default_factory=list)

    def read(self, readings: Iterable[Reading], period_s: float, stop: threading.Event) -> None:
        for reading in readings:
            if stop.is_set():
                return
            self.deliveries.append(Delivery(self.url, self.token, reading))
            self.deliveries[-1].run(period_s, stop)


def deliveries(crowd: Iterable[Reader]) -> Iterator[Delivery]:
    return (delivery for reader in crowd for delivery in reader.deliveries)


def acknowledged(crowd: Iterable[Reader]) -> int:
    return sum(len(each.waits_s) for each in deliveries(crowd))


def await_acknowledgements(crowd: Sequence[Reader]) -> None:
    before = acknowledged(crowd)
    eventually(lambda: acknowledged(crowd) >= before + len(crowd) // 2)
