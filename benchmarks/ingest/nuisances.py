"""Broken clients, each with a student's token. They send as fast as they can, and return when cut off."""

import base64
import contextlib
import http.client
import json
import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from benchmarks.ingest.course import ORIGIN
from benchmarks.ingest.students import BINARY, PING, TEXT, frame, upgrade_request

COUNT = 5


@contextlib.contextmanager
def nuisances(port: int, hellos: Sequence[bytes], batch: bytes) -> Iterator[Counter[str]]:
    """Counts the bytes that each got rid of."""
    stop, sent_bytes = threading.Event(), Counter[str]()

    def by_socket(name: str, hello: bytes, message: bytes, reads: bool) -> None:
        with socket.create_connection(("127.0.0.1", port), timeout=10) as line:
            for opening in (upgrade_request(port, ORIGIN), frame(TEXT, hello)):
                line.sendall(opening)
                line.recv(4096)
            line.setblocking(False)
            unsent = b""
            while not stop.is_set():
                unsent = unsent or message * 1000
                try:
                    size = line.send(unsent)
                    unsent = unsent[size:]
                    sent_bytes[name] += size
                except BlockingIOError:
                    stop.wait(0.02)
                if reads:
                    with contextlib.suppress(BlockingIOError):
                        line.recv(2**20)

    def by_http(name: str, hello: bytes) -> None:
        body = json.dumps(json.loads(hello) | {"batches": [base64.b64encode(batch).decode()] * 100})
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as line:
            while not stop.is_set():
                line.request("POST", "/t/batches", body, {"Origin": ORIGIN})
                line.getresponse().read()
                sent_bytes[name] += len(body)

    def persist(client: Callable[..., None], *arguments: object) -> None:
        while not stop.is_set():
            with contextlib.suppress(OSError, http.client.HTTPException):
                client(*arguments)

    with ThreadPoolExecutor(COUNT) as threads:
        running = [
            threads.submit(persist, by_socket, "floods", hellos[0], frame(BINARY, batch), True),
            threads.submit(persist, by_socket, "floods_empty_frames", hellos[1], frame(BINARY, b""), True),
            threads.submit(persist, by_socket, "never_reads", hellos[2], frame(BINARY, batch), False),
            threads.submit(persist, by_socket, "pings_unread", hellos[3], frame(PING, bytes(125)), False),
            threads.submit(persist, by_http, "floods_http", hellos[4]),
        ]
        try:
            yield sent_bytes
        finally:
            stop.set()
    for each in running:
        each.result()
