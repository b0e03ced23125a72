"""Runs a parser in a process of its own, so that a crash, a hang or a hunger for memory costs one file.

Children are forked from a server that has the libraries loaded, which takes milliseconds. Forking the
caller would copy its sockets, and locks that its other threads hold.
"""

import logging
import multiprocessing
import os
import pickle
import resource
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import psutil
from django.template.defaultfilters import filesizeformat

from analytics.errors import InputError
from readsense_site.web.fork_server import PRELOADED, fork_server, processes

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Progress = Callable[[float], object]

WATCH_EVERY_S = 0.02
# A parser that waits uses no processor time. One that works on a busy machine gets only a share of it.
WALL_S_PER_CPU_S = 10
# What an operator or the system ends a process with. That says nothing of the file.
STOPS = (-signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, -signal.SIGKILL, 255)
CRASHED = "Reading the file stopped unexpectedly, so it is probably damaged. Save or export it again."


@dataclass(frozen=True)
class Caps:
    memory_bytes: int
    cpu_s: int


def isolated(parse: Callable[..., Result], caps: Caps, progress: Progress | None = None) -> Result:
    """What `parse()` returns, or an `InputError` that says why not. Both it and its result are pickled.

    With `progress`, `parse` gets that keyword too. It must not use the database.
    """
    receiving, sending = processes.Pipe(duplex=False)
    child = processes.Process(target=_work, args=(pickle.dumps(parse), caps, bool(progress), sending))
    child.daemon = True
    with fork_server.in_use(), receiving:
        with sending:
            child.start()
        try:
            while True:
                match _next_message(child, receiving, caps):
                    case "progress", share if progress:
                        progress(share)
                    case "result", result:
                        return result
                    case "refusal", kind, arguments, attributes:
                        error = kind.__new__(kind, *arguments)  # Subclasses' constructors differ
                        vars(error).update(attributes)
                        raise error
                    case "outage", error:
                        raise error
        finally:
            child.kill()
            child.join()
            child.close()


def _next_message(child: Any, receiving: Connection, caps: Caps) -> tuple[Any, ...]:
    # Memory is watched, since a limit by `setrlimit` also counts what allocators only reserve.
    while True:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(child.pid).memory_info().rss > caps.memory_bytes:
                raise _too_hungry(caps)
        if receiving.poll(WATCH_EVERY_S):
            break
    try:
        return receiving.recv()
    except (EOFError, OSError):
        child.join()
    if child.exitcode in STOPS:
        raise ChildProcessError(f"The parser was stopped from outside, with status {child.exitcode}.")
    if child.exitcode in (-signal.SIGXCPU, -signal.SIGALRM):
        raise InputError(
            f"Reading the file takes over {caps.cpu_s:,} seconds. If it is not damaged, split it."
        )
    logger.error("A parser ended with status %s", child.exitcode)
    raise InputError(CRASHED)


def _too_hungry(caps: Caps) -> InputError:
    limit = filesizeformat(caps.memory_bytes)
    return InputError(f"Reading the file takes over {limit} of memory. If it is not damaged, split it.")


def _work(pickled: bytes, caps: Caps, has_progress: bool, sending: Connection) -> None:
    import_module(PRELOADED)
    threading.Thread(target=_end_with_caller, daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (caps.cpu_s, resource.getrlimit(resource.RLIMIT_CPU)[1]))
    signal.alarm(caps.cpu_s * WALL_S_PER_CPU_S)
    parse = pickle.loads(pickled)
    if has_progress:
        parse = partial(parse, progress=lambda share: sending.send(("progress", share)))
    try:
        sending.send(("result", parse()))
    except InputError as error:
        sending.send(("refusal", type(error), error.args, vars(error)))
    except MemoryError:
        sending.send(("refusal", InputError, _too_hungry(caps).args, {}))
    except OSError as error:  # Such as a full disk
        sending.send(("outage", error))


def _end_with_caller() -> None:
    if caller := multiprocessing.parent_process():
        caller.join()
        os._exit(1)
