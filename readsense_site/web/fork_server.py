"""The process that parsers are forked from. It has their libraries loaded, so it ends when it is idle."""

import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import forkserver

import psutil

PRELOADED = "readsense_site.web.preloaded"
IDLE_S = 900

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload([PRELOADED])


class ForkServer:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.countdown: threading.Timer | None = None

    def start(self) -> None:
        with self.in_use():
            forkserver.ensure_running()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self.lock:
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if self.countdown:
                    self.countdown.cancel()
                self.countdown = threading.Timer(IDLE_S, self.stop_if_unused)
                self.countdown.daemon = True
                self.countdown.start()

    def stop_if_unused(self) -> None:
        with self.lock:
            if not self.users:
                with processes.Pool(1) as pool:
                    server = psutil.Process(pool.apply(os.getppid))
                server.kill()
                # The next fork collects it and starts another. `wait` would collect it first.
                while server.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)


fork_server = ForkServer()
