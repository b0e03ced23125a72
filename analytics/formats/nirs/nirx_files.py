"""Finding the files that make up one NIRx recording, in a folder or a zip."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from analytics.errors import InputError
from analytics.formats.content import (
    CHUNK_BYTES,
    MAX_GZIP_RATIO,
    ZIP_MARK,
    check_zip_methods,
    read_bytes,
    read_start,
)

MAX_PART_BYTES = 2**30
# Aurora also writes the recording as these, which are complete by themselves.
TWIN_SUFFIXES = (".snirf", ".nirs")
PART_ENDINGS = (
    *(".wl1", ".wl2", "_wl1", "_wl2", ".hdr", ".evt", ".tri", ".inf", ".set", ".tpl", ".dat", ".avg", ".zip"),
    *("config.txt", "config.json", "description.json", "calibration.json", "probeinfo.mat", "probeinfo.json"),
    "digpts.txt",
    *TWIN_SUFFIXES,
)


@dataclass(frozen=True)
class NirxBundle:
    names: list[str]
    read: Callable[[str], bytes]

    def find(self, ending: str) -> list[str]:
        return sorted(name for name in self.names if name.lower().endswith(ending))

    def part(self, ending: str) -> bytes | None:
        return next(map(self.read, self.find(ending)), None)


def nirx_groups(names: Iterable[str]) -> dict[str, list[str]]:
    """The relative paths that form each NIRx recording, under the path of its .wl1 file less the suffix."""
    folders: dict[PurePosixPath, list[tuple[str, PurePosixPath]]] = defaultdict(list)
    for name in names:
        path = PurePosixPath(name.replace("\\", "/"))
        if path.name.lower().endswith(PART_ENDINGS) and not path.name.startswith("._"):
            folders[path.parent].append((name, path))
    groups: dict[str, list[str]] = defaultdict(list)
    for folder, files in folders.items():
        stems = [path.stem for _, path in files if path.suffix.lower() == ".wl1"]
        for name, path in files if stems else []:
            owner = max((stem for stem in stems if path.name.startswith(stem)), key=len, default=None)
            is_whole_by_itself = path.suffix.lower() in (*TWIN_SUFFIXES, ".zip")
            # A part named otherwise, such as a montage's probeInfo.mat, serves every recording beside it.
            is_shared = len(stems) == 1 or "probeinfo" in path.name.lower()
            for stem in [owner] if owner else stems if is_shared and not is_whole_by_itself else []:
                groups[str(folder / stem)].append(name)
    return dict(groups)


def nirx_bundles(path: Path) -> list[NirxBundle]:
    """The recordings in a folder or zip, or the one that a file is a part of."""
    if path.is_dir():
        return _in_folder(path, "*") or _in_folder(path, "*/*")
    if read_start(path, 4) == ZIP_MARK and (bundles := _in_zip(path)):
        return bundles
    if path.name.lower().endswith(PART_ENDINGS) and not path.name.lower().endswith(TWIN_SUFFIXES):
        return [bundle for bundle in _in_folder(path.parent, "*") if path.name in bundle.names]
    return []


def _in_folder(folder: Path, pattern: str) -> list[NirxBundle]:
    names = sorted(file.relative_to(folder).as_posix() for file in folder.glob(pattern))
    return [
        NirxBundle(group, lambda name: read_bytes(folder / name)) for group in nirx_groups(names).values()
    ]


def _in_zip(path: Path) -> list[NirxBundle]:
    def read(name: str) -> bytes:
        try:
            with zipfile.ZipFile(path) as archive:
                check_zip_methods(archive)
                allowed_bytes = min(MAX_PART_BYTES, CHUNK_BYTES + MAX_GZIP_RATIO * path.stat().st_size)
                if archive.getinfo(name).file_size > allowed_bytes:
                    raise InputError(
                        f"A file in the zip unpacks to over 1 GB, or {MAX_GZIP_RATIO} times the zip's size."
                    )
                return archive.read(name)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError("The zip file is damaged or locked.") from error

    try:
        with zipfile.ZipFile(path) as archive:
            return [NirxBundle(group, read) for group in nirx_groups(archive.namelist()).values()]
    except zipfile.BadZipFile as error:
        raise InputError("The zip file is damaged or cut short.") from error
