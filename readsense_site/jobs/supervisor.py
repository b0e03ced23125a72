"""Keeps child processes running, and stops them all together."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

logger = logging.getLogger(__name__)

STOP_GRACE_S = 3
RESTART_PAUSE_S = 0.5


def exit_with_supervisor() -> None:
    """In a supervised child, stop once the supervisor is gone, even if it was killed outright."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)  # Returns when the supervisor's end of the pipe closes
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_GRACE_S)
        os._exit(1)

    if os.environ.get("READSENSE_SUPERVISED"):
        threading.Thread(target=wait, daemon=True).start()


def start(command: Sequence[str], shared_fds: Sequence[int]) -> subprocess.Popen[bytes]:
    # Work is spread over processes, so numerical libraries' own threads would only compete.
    environment = {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        **os.environ,
        "READSENSE_SUPERVISED": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-m", "readsense_site", *command],
        stdin=subprocess.PIPE,
        env=environment,
        pass_fds=shared_fds,
        # Ctrl-C reaches the supervisor alone, which then stops the rest in order. Not a new session:
        # Linux shares the processor equally between sessions, whatever a worker's priority.
        process_group=0,
    )


def supervise(
    commands: Sequence[Sequence[str]], shared_fds: Sequence[int], started: Callable[[], None]
) -> None:
    """Run `readsense` commands until Ctrl-C or SIGTERM, restarting any that dies."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    children: list[subprocess.Popen[bytes]] = []
    try:
        children.extend(start(command, shared_fds) for command in commands)
        started()
        while True:
            time.sleep(RESTART_PAUSE_S)
            for index, (child, command) in enumerate(zip(children, commands, strict=True)):
                if child.poll() is not None:
                    logger.warning(
                        "'%s' ended with status %s; restarting it", " ".join(command), child.returncode
                    )
                    children[index] = start(command, shared_fds)
    except KeyboardInterrupt:
        pass
    finally:
        stop(children)


def stop(children: Sequence[subprocess.Popen[bytes]]) -> None:
    deadline_s = time.monotonic() + STOP_GRACE_S
    for child in children:
        child.terminate()
    for child in children:
        try:
            child.wait(max(0, deadline_s - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()  # Its job is leased, so it runs again after the next start
            child.wait()
