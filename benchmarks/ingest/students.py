"""Many students on loopback. The client is bare, so that most of the machine is left to the server."""

import asyncio
import base64
import os
import time
from array import array
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

TEXT, BINARY, PING, PONG = 1, 2, 9, 10
CONNECTING_AT_ONCE = 50
TICK_S = 0.005
LAST_REPLY_WAIT_S = 30


def frame(opcode: int, payload: bytes) -> bytes:
    """A client frame, masked with zeros."""
    size = bytes([0x80 | len(payload)]) if len(payload) < 126 else b"\xfe" + len(payload).to_bytes(2)
    return bytes([0x80 | opcode]) + size + bytes(4) + payload


def upgrade_request(port: int, origin: str) -> bytes:
    return (
        f"GET /t/socket HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nOrigin: {origin}\r\n"
        "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n"
    ).encode()


@dataclass
class Replies:
    ack_delays_s: "array[float]" = field(default_factory=lambda: array("d"))
    refusals: list[bytes] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.ack_delays_s) + len(self.refusals)

    def clear(self) -> None:
        del self.ack_delays_s[:], self.refusals[:]


class Student(asyncio.Protocol):
    def __init__(self, request: bytes, hello: bytes, replies: Replies) -> None:
        self.request, self.hello, self.replies = request, hello, replies
        self.ready: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self.due_at_s: deque[float] = deque()
        self.unread = b""
        self.is_upgraded = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.write(self.request)

    def data_received(self, data: bytes) -> None:
        self.unread += data
        if not self.is_upgraded and b"\r\n\r\n" in self.unread:
            self.is_upgraded, self.unread = True, self.unread.partition(b"\r\n\r\n")[2]
            self.transport.write(frame(TEXT, self.hello))
        while self.is_upgraded and len(self.unread) >= 2:
            start, size = (
                (4, int.from_bytes(self.unread[2:4])) if self.unread[1] == 126 else (2, self.unread[1])
            )
            if len(self.unread) < start + size:
                return
            opcode, payload = self.unread[0] & 15, self.unread[start : start + size]
            self.unread = self.unread[start + size :]
            if opcode == PING:
                self.transport.write(frame(PONG, payload))
            elif not self.ready.done():
                self.ready.set_result(payload)
            elif b'"ack"' in payload:
                self.replies.ack_delays_s.append(time.perf_counter() - self.due_at_s.popleft())
            elif opcode == TEXT:
                self.due_at_s.popleft()
                self.replies.refusals.append(payload)


class Crowd:
    def __init__(self, port: int, origin: str) -> None:
        self.port, self.students, self.replies = port, list[Student](), Replies()
        self.request = upgrade_request(port, origin)

    async def connect(self, hellos: Sequence[bytes]) -> None:
        turn = asyncio.Semaphore(CONNECTING_AT_ONCE)

        async def join(hello: bytes) -> None:
            async with turn, asyncio.timeout(60):
                student = Student(self.request, hello, self.replies)
                await asyncio.get_running_loop().create_connection(lambda: student, "127.0.0.1", self.port)
                if b"ready" not in (answer := await student.ready):
                    raise RuntimeError(f"The server refused a student: {answer!r}")
                self.students.append(student)

        await asyncio.gather(*map(join, hellos))

    async def send(self, frames: Sequence[bytes], period_s: float = 1) -> int:
        """Each student sends each frame, a period apart. Gives how many were acknowledged.

        A delay counts from when the frame was due, so a stalled client or server cannot hide any.
        """
        answered, acknowledged = len(self.replies), len(self.replies.ack_delays_s)
        count, began_s = len(self.students), time.perf_counter()
        for turn in range(count * len(frames)):
            due_at_s = began_s + turn * period_s / count
            while time.perf_counter() < due_at_s:
                await asyncio.sleep(TICK_S)
            if turn % 500 == 0:  # Read replies even when behind
                await asyncio.sleep(0)
            student = self.students[turn % count]
            student.due_at_s.append(due_at_s)
            if not student.transport.is_closing():  # Else it counts as lost
                student.transport.write(frames[turn // count])
        deadline_s = time.perf_counter() + LAST_REPLY_WAIT_S
        while len(self.replies) < answered + count * len(frames) and time.perf_counter() < deadline_s:
            await asyncio.sleep(TICK_S)
        return len(self.replies.ack_delays_s) - acknowledged

    def leave(self) -> None:
        for student in self.students:
            student.transport.close()
