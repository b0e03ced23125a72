"""The snippet's WebSocket: a hello, then batches, each answered in order."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import Error

from readsense_site.tracking.group_commit import GroupCommit
from readsense_site.tracking.ingest import admit
from readsense_site.tracking.refusals import MAX_WAIT_S, Refused, Reply, busy, parse, unavailable
from readsense_site.tracking.visits import Hello, OpenVisit, open_visit
from readsense_site.web.outages import release_connection

HELLO_TIMEOUT_S = 10
REFUSAL_PAUSE_S = 0.1
# The snippet then reconnects, and its token's age is checked again.
SOCKET_LIFETIME_S = 3600

group_commit = GroupCommit()
greeter = ThreadPoolExecutor(max_workers=1, thread_name_prefix="hello")


def open_in_turn(hello: Hello, headers: dict[str, str], queued_at_s: float) -> OpenVisit:
    if time.monotonic() - queued_at_s > MAX_WAIT_S:
        raise busy()
    try:
        return open_visit(hello, headers)
    finally:
        release_connection()


class VisitConsumer(AsyncWebsocketConsumer):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # Not Channels' own loop, which makes a task and waits for a shared thread before every message.
        self.scope, self.base_send = scope, send
        try:
            await receive()
            await self.accept()
            if visit := await self.greet(receive):
                await self.take_batches(receive, visit)
            await self.close()
        except OSError:  # The reader left, or never said hello
            pass

    async def greet(self, receive: Any) -> OpenVisit | None:
        async with asyncio.timeout(HELLO_TIMEOUT_S):
            message = await receive()
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        try:
            hello = parse(message.get("text") or "", Hello)
            visit = await asyncio.wrap_future(greeter.submit(open_in_turn, hello, headers, time.monotonic()))
        except (Refused, Error) as error:
            await self.reply((error if isinstance(error, Refused) else unavailable()).reply)
            return None
        await self.reply({"ready": True})
        return visit

    async def take_batches(self, receive: Any, visit: OpenVisit) -> None:
        """One batch at a time, so that a client that floods or never reads holds up only itself."""
        closes_at_s = time.monotonic() + SOCKET_LIFETIME_S
        while time.monotonic() < closes_at_s and (message := await receive())["type"] == "websocket.receive":
            try:
                reply = await group_commit.submit(admit(visit, message.get("bytes") or b""))
            except Refused as refusal:
                reply = refusal.reply
                await asyncio.sleep(REFUSAL_PAUSE_S)
            await self.reply(reply)

    async def reply(self, reply: Reply) -> None:
        await self.base_send({"type": "websocket.send", "text": msgspec.json.encode(reply).decode()})
