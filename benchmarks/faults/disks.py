"""A disk that can be filled without filling the machine's."""

import contextlib
import resource
import subprocess
import tempfile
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
    def limit_files(size_bytes: int) -> None:
        for process in writers():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))

    limit_files(0)
    try:
        yield
    finally:
        limit_files(resource.RLIM_INFINITY)
