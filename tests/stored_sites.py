"""The stored sites, and a file storage like a remote one, with no local paths."""

from django.core.files.base import ContentFile
from django.core.files.storage import Storage

from benchmarks.harness import ROOT

STORED_SITES = sorted((ROOT / "tests" / "golden").glob("site-*.zip"))


class RemoteStorage(Storage):
    def __init__(self, files):
        self.files = files

    def _open(self, name, mode="rb"):
        if name not in self.files:
            raise FileNotFoundError(name)
        return ContentFile(self.files[name], name)

    def _save(self, name, content):
        self.files[name] = b"".join(content.chunks())
        return name

    def delete(self, name):
        self.files.pop(name, None)

    def exists(self, name):
        return name in self.files

    def size(self, name):
        return len(self.files[name])

    def listdir(self, path):
        return [], [name.rpartition("/")[2] for name in self.files if name.rpartition("/")[0] == path]
