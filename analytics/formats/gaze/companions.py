"""Which files a reader will look for beside a recording, told from their paths alone."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from analytics.formats.gaze.bids_files import entities, has_suffix

PUPIL_CORE = ("fixations", "blinks", "pupil_positions", "annotations")
# A word in the main file's name, and what stands in its place in a companion's.
SIBLINGS = (
    *(("gaze_positions", kind) for kind in PUPIL_CORE),
    ("Samples", "Events"),
    # These are second exports of what the first holds already.
    ("all_gaze", "fixations"),
    ("All-Data", "Fixation-Data"),
    ("All-Data", "Event-Data"),
)
BIDS_SUFFIXES = ("physio", "physioevents", "events")


def gaze_groups(paths: Collection[str]) -> dict[str, list[str]]:
    """For each main file among these relative paths, those that belong to it."""
    return _sibling_groups(paths) | _bids_groups(paths)


def _sibling_groups(paths: Collection[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        for word, replacement in SIBLINGS:
            before, found, after = path.removesuffix(".gz").rpartition(word)
            names = (before + replacement + after + ending for ending in ("", ".gz"))
            if found and "/" not in after:
                groups[path] += [name for name in names if name in paths]
    return groups


def _bids_groups(paths: Collection[str]) -> dict[str, list[str]]:
    """A run's first eye is its main file. Sidecars are inherited from the folders above."""
    runs: dict[object, list[Path]] = defaultdict(list)
    sidecars: dict[tuple[Path, str | None], list[Path]] = defaultdict(list)
    for path in map(Path, sorted(path for path in paths if any(word in path for word in BIDS_SUFFIXES))):
        if has_suffix(path, "physio", "tsv"):
            runs[path.parent, *(entities(path) | {"recording": ""}).items()].append(path)
        elif any(has_suffix(path, suffix, ending) for suffix in BIDS_SUFFIXES for ending in ("tsv", "json")):
            sidecars[path.parent, entities(path).get("sub")].append(path)
    groups = {}
    for run in runs.values():
        eyes = [path for path in run if entities(path).get("recording", "").startswith("eye")] or run
        subjects = {None, entities(eyes[0]).get("sub")}
        near = (
            path for folder in eyes[0].parents for subject in subjects for path in sidecars[folder, subject]
        )
        own = [path for path in near if any(entities(path).items() <= entities(eye).items() for eye in eyes)]
        groups[eyes[0].as_posix()] = [path.as_posix() for path in (*eyes[1:], *own)]
    return groups
