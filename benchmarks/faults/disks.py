"""A disk that can be filled without filling the machine's."""

import contextlib
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

SIZE_MB = 200
Writers = Callable[[], list[psutil.Process]]


@dataclass
class Disk:
    folder: Path
    is_mounted: bool

    @property
    def kind(self) -> str:
        return "tmpfs" if self.is_mounted else "file-size limit"

    def full(self, writers: Writers) -> contextlib.AbstractContextManager[None]:
        return filled(self.folder) if self.is_mounted else unable_to_write(writers)


@contextlib.contextmanager
def small_disk() -> Iterator[Disk]:
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)  # PostgreSQL may run as another user
        mount = ["mount", "-t", "tmpfs", "-o", f"size={SIZE_MB}m", "tmpfs", name]
        is_mounted = subprocess.run(mount, capture_output=True).returncode == 0
        try:
            yield Disk(Path(name), is_mounted)
        finally:
            if is_mounted:
                subprocess.run(["umount", "--lazy", name], check=True)


@contextlib.contextmanager
def filled(folder: Path) -> Iterator[None]:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as ballast:
        with contextlib.suppress(OSError):
            for _ in range(SIZE_MB + 1):
                ballast.write(bytes(2**20))
        yield


@contextlib.contextmanager
def unable_to_write(writers: Writers) -> Iterator[None]:
    def limit_files(size_bytes: str) -> None:
        for process in writers():
            with contextlib.suppress(psutil.NoSuchProcess):
                # As its own user: in a container, root may not set another's limits.
                command = ["prlimit", f"--pid={process.pid}", f"--fsize={size_bytes}:"]
                subprocess.run(command, user=process.uids().real, capture_output=True)

    def keep_limiting() -> None:
        """PostgreSQL stops when it cannot write its log, and would start again without the limit."""
        while not is_over.wait(0.05):
            limit_files("0")

    is_over, limiter = threading.Event(), threading.Thread(target=keep_limiting)
    limiter.start()
    try:
        yield
    finally:
        is_over.set()
        limiter.join()
        limit_files("unlimited")
