"""A private PostgreSQL and Redis on loopback.

`python -m benchmarks.services COMMAND...` runs a command with `DATABASE_URL` and `REDIS_URL` set to them.
That is for tests, so it turns fsync off; benchmarks keep it on.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil
import psycopg
import redis

from benchmarks.site import eventually

RESTART_PAUSE_S = 0.2


class Service:
    """A process that is started again whenever it ends, as a service manager would."""

    def __init__(self, command: Sequence[str | Path], url: str = "", **options: Any) -> None:
        self.command, self.url, self.options = command, url, options
        self.lock = threading.Lock()
        self.is_over = False
        self.popen = self.start()
        threading.Thread(target=self.keep_running, daemon=True).start()

    def start(self) -> psutil.Popen:
        return psutil.Popen(self.command, start_new_session=True, **self.options)

    def keep_running(self) -> None:
        while not self.is_over:
            time.sleep(RESTART_PAUSE_S)
            with self.lock:
                if not self.is_over and self.popen.poll() is not None:
                    self.popen = self.start()

    def processes(self) -> list[psutil.Process]:
        """The main one first."""
        with contextlib.suppress(psutil.NoSuchProcess):
            return [self.popen, *self.popen.children()]
        return []

    @contextlib.contextmanager
    def down(self) -> Iterator[None]:
        """Killed outright, and not started again until the block ends."""
        with self.lock:
            self.end(signal.SIGKILL)
            yield

    def end(self, number: signal.Signals) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self.popen.send_signal(number)
        self.popen.wait()

    def close(self) -> None:
        with self.lock:
            self.is_over = True
            self.end(signal.SIGQUIT if self.url.startswith("postgres") else signal.SIGKILL)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))  # Not on PATH
    if found := shutil.which(name) or (debian and str(debian[-1])):
        return found
    raise FileNotFoundError(f"This needs `{name}`. On Debian: apt-get install postgresql redis-server")


def answers(service: Service) -> bool:
    try:
        if service.url.startswith("postgres"):
            psycopg.connect(service.url, connect_timeout=5).close()
        else:
            with redis.Redis.from_url(service.url) as client:
                client.ping()
    except (psycopg.OperationalError, redis.RedisError):
        return False
    return True


@contextlib.contextmanager
def running_postgresql(
    parent: Path | None = None, wal_segment_mb: int = 16, fsync: bool = True
) -> Iterator[Service]:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        options: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        create = ["-D", "db", "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"]
        create += ["--no-sync", f"--wal-segsize={wal_segment_mb}"]
        subprocess.run([program("initdb"), *create], check=True, **options)
        port = free_port()
        command = [program("postgres"), "-D", "db", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        command += ["-c", f"fsync={fsync}"]
        if sys.platform == "linux":  # After a crash, one sync rather than one for each of a thousand files
            command += ["-c", "recovery_init_sync_method=syncfs"]
        url = f"postgres://postgres@127.0.0.1:{port}/postgres"
        with contextlib.closing(Service(command, url, stderr=subprocess.DEVNULL, **options)) as service:
            eventually(lambda: answers(service))
            yield service


@contextlib.contextmanager
def running_redis() -> Iterator[Service]:
    """It saves nothing, so each restart loses every message and count."""
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    url = f"redis://127.0.0.1:{port}/0"
    with contextlib.closing(Service(command, url, stdout=subprocess.DEVNULL)) as service:
        eventually(lambda: answers(service))
        yield service


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running_postgresql(fsync=False) as database, running_redis() as broker:
        urls = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | urls).returncode)
