"""Keeps child processes running, and stops them all together."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from typing import Self

logger = logging.getLogger(__name__)

STOP_GRACE_S = 3
WATCH_PAUSE_S = 0.25

Child = subprocess.Popen[bytes]


def exit_with_supervisor() -> None:
    """In a supervised child, stop once the supervisor is gone, even if it was killed outright."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)  # Returns when the supervisor's end of the pipe closes
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_GRACE_S)
        os._exit(1)

    if os.environ.get("READSENSE_SUPERVISED"):
        threading.Thread(target=wait, daemon=True).start()


class Supervisor:
    """Runs `readsense` commands until its `with` block ends, which Ctrl-C and SIGTERM make it do quietly."""

    def __init__(self, shared_fds: Sequence[int] = ()) -> None:
        self.shared_fds = shared_fds
        self.children: dict[Child, Sequence[str]] = {}

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        return self

    def start(self, command: Sequence[str]) -> None:
        # Work is spread over processes, so numerical libraries' own threads would only compete.
        one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        child = subprocess.Popen(
            [sys.executable, "-m", "readsense_site", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # Celery's farewell. Logs go to stderr
            env={**one_thread, **os.environ, "READSENSE_SUPERVISED": "1"},
            pass_fds=self.shared_fds,
            # Ctrl-C reaches the supervisor alone, which then stops the rest in order. Not a new session:
            # Linux shares the processor equally between sessions, whatever a worker's priority.
            process_group=0,
        )
        self.children[child] = command

    def watch(self) -> None:
        """Waits a moment, and restarts any child that has died."""
        time.sleep(WATCH_PAUSE_S)
        for child in [child for child in self.children if child.poll() is not None]:
            command = self.children.pop(child)
            logger.warning("'%s' ended with status %s; restarting it", " ".join(command), child.returncode)
            self.start(command)

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> bool:
        deadline_s = time.monotonic() + STOP_GRACE_S
        for child in self.children:
            child.terminate()
        for child in self.children:
            try:
                child.wait(max(0, deadline_s - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()  # Its job is leased, so it runs again after the next start
                child.wait()
        return error_type is KeyboardInterrupt
