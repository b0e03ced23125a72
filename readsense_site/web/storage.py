"""Django's file storage, which may be remote and have no local paths."""

import shutil
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage


def has(name: str, size_bytes: int) -> bool:
    return default_storage.exists(name) and default_storage.size(name) == size_bytes


def put(name: str, file: File) -> None:
    """Under exactly this name, in place of what an interrupted attempt left."""
    default_storage.delete(name)
    if (saved := default_storage.save(name, file)) != name:  # Another process got there meanwhile
        default_storage.delete(saved)


def fetch(name: str, path: Path) -> Path:
    with default_storage.open(name) as stored, path.open("wb") as copy:
        shutil.copyfileobj(stored, copy)
    return path


def names_in(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in sorted(default_storage.listdir(folder)[1])]
    except FileNotFoundError:
        return []
