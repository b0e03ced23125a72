"""Gathers batches from all sockets into one transaction, written on a thread of its own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from readsense_site.tracking.ingest import MAX_BATCHES_PER_COMMIT, Admitted, commit
from readsense_site.tracking.refusals import Reply

GATHER_S = 0.1


class GroupCommit:
    def __init__(self) -> None:
        self.waiting: list[tuple[Admitted, asyncio.Future[Reply]]] = []
        self.writer = ThreadPoolExecutor(max_workers=1, thread_name_prefix="ingest")
        self.draining: asyncio.Task[None] | None = None

    def submit(self, batch: Admitted) -> asyncio.Future[Reply]:
        """The future is done only once the batch is committed or refused."""
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self.waiting.append((batch, reply))
        if self.draining is None or self.draining.done():
            self.draining = loop.create_task(self.drain())
        return reply

    async def drain(self) -> None:
        while self.waiting:
            await asyncio.sleep(GATHER_S)
            group, self.waiting = self.waiting[:MAX_BATCHES_PER_COMMIT], self.waiting[MAX_BATCHES_PER_COMMIT:]
            try:
                replies = await asyncio.wrap_future(self.writer.submit(commit, [batch for batch, _ in group]))
                for (_, future), reply in zip(group, replies, strict=True):
                    if not future.cancelled():
                        future.set_result(reply)
            finally:
                # After an unforeseen error, this closes the sockets, and their snippets send again.
                for _, future in group:
                    future.cancel()
