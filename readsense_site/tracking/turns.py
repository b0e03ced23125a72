"""Makes batches over HTTP take turns.

When a web process dies, thousands of snippets fall back on HTTP at once, where a batch costs far
more. With a thread each they would crowd out every page, and the sockets that would end the rush.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

import msgspec

from readsense_site.tracking.refusals import MAX_WAIT_S, busy
from readsense_site.web.limits import Message, Receive, Send

PATH = "/t/batches"
AT_ONCE = 6


class TakeTurns:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self.application = application
        self.turns = asyncio.Semaphore(AT_ONCE)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["path"] != PATH:
            return await self.application(scope, receive, send)
        # The request is read before the turn and answered after it, so a slow client holds up nobody.
        request, response = deque([await receive()]), list[Message]()
        while request[-1].get("more_body"):
            request.append(await receive())
        if request[-1]["type"] == "http.disconnect":
            return None

        async def replay() -> Message:
            return request.popleft() if request else await receive()

        async def keep(message: Message) -> None:
            response.append(message)

        try:
            await asyncio.wait_for(self.turns.acquire(), MAX_WAIT_S)
        except TimeoutError:
            return await refuse(send)
        try:
            await self.application(scope, replay, keep)
        finally:
            self.turns.release()
        for message in response:
            await send(message)
        return None


async def refuse(send: Send) -> None:
    refusal = busy()
    headers = [(b"content-type", b"application/json"), (b"access-control-allow-origin", b"*")]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": msgspec.json.encode(refusal.reply)})
