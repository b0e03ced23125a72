"""Sorts the files of an unpacked upload into recordings and the files that go with them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from analytics.errors import InputError
from analytics.formats.content import sibling
from analytics.formats.gaze import bids, bids_files, pupil_core, smi_samples
from analytics.formats.word_boxes import holds_word_boxes

PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff")
# What vendors' software leaves beside recordings. None of it holds gaze that we read.
CLUTTER = (".json", ".mp4", ".avi", ".npy", ".pldata", ".intrinsics", ".vcl", ".md", ".pdf", ".log")
CLUTTER_NAMES = ("readme", "changes", "license", "thumbs", "desktop", "export_info", "world_timestamps")
# Second exports of what the first already holds.
REPEATS = (("all_gaze", "fixations"), ("All-Data", "Fixation-Data"), ("All-Data", "Event-Data"))


@dataclass(frozen=True)
class FolderContents:
    recordings: dict[Path, list[Path]]  # each file to read, with the companions that must stay beside it
    word_boxes: list[Path]
    pictures: list[Path]
    ignored: list[Path]


def sort_folder(folder: Path) -> FolderContents:
    """Any file that is nothing else counts as a recording, so that reading it says what is wrong with it."""
    folder = folder.absolute()
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    contents = FolderContents({}, [], [], [])
    companions = {path: companions_of(path) for path in files}
    claimed: set[Path] = set()
    for path in files:
        if path not in claimed:  # of a BIDS run's two eyes, the first stands for both
            claimed.update(companions[path])
    for path in (path for path in files if path not in claimed):
        if _is_clutter(path.relative_to(folder)):
            contents.ignored.append(path)
        elif path.suffix.lower() in PICTURES:
            contents.pictures.append(path)
        elif _holds_word_boxes(path):
            contents.word_boxes.append(path)
        else:
            contents.recordings[path] = [other for other in companions[path] if other.is_relative_to(folder)]
    return contents


def companions_of(path: Path) -> list[Path]:
    if bids.is_bids(path):
        with suppress(InputError):
            return bids_files.companions(path)
    repeats = (sibling(path, word, replacement) for word, replacement in REPEATS)
    return list(
        filter(None, [*pupil_core.companions(path).values(), smi_samples.events_file(path), *repeats])
    )


def _is_clutter(path: Path) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    return hidden or path.suffix.lower() in CLUTTER or path.name.split(".")[0].lower() in CLUTTER_NAMES


def _holds_word_boxes(path: Path) -> bool:
    with suppress(InputError):
        return holds_word_boxes(path)
    return False
