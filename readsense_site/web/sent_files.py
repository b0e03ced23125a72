"""Parsing what someone sent while they wait, without risk to the web process and its sockets."""

import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from analytics.errors import InputError
from analytics.formats.content import read_chunks
from readsense_site.web.isolation import Caps, Result, isolated
from readsense_site.web.outages import release_connection

CAPS = Caps(memory_bytes=2**30, cpu_s=30)
AT_ONCE = 2
TURN_WAIT_S = 30

turns = threading.BoundedSemaphore(AT_ONCE)


def parse_now(parse: Callable[[], Result]) -> Result:
    release_connection()  # Or a queue of uploads would drain the pool
    if not turns.acquire(timeout=TURN_WAIT_S):
        raise InputError("The server is busy reading other files. Send yours again in a minute.")
    try:
        return isolated(parse, CAPS)
    finally:
        turns.release()


def read_sent_table(read: Callable[[Path], Result], content: bytes, max_bytes: int) -> Result:
    """`read` must be a module's own function. `max_bytes` holds for a gzipped table's content too."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_bytes(content)
        size_bytes = 0
        for chunk in read_chunks(path):
            if (size_bytes := size_bytes + len(chunk)) > max_bytes:
                raise InputError(f"The table may be up to {max_bytes >> 20} MB. Send it in parts.")
        return parse_now(partial(read, path))
