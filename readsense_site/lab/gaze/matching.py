"""Which uploaded file a name in a recording means. Where that is in doubt, none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

ENDING = re.compile(r"\.(ias|csv|tsv|txt|xlsx?|png|jpe?g|gif|webp|bmp)(\.gz)?$")

Folders = frozenset[str]


def match_names(names: Iterable[str], files: Mapping[str, int]) -> dict[str, int]:
    """The id of each name's file: named alike but for its ending, and in the most alike folders.

    A file goes only to the name that fits it best. Experiment Builder gives every participant an IA_1.ias
    of their own, and another's would give wrong measures.
    """
    offered: dict[str, dict[Folders, int]] = defaultdict(dict)
    for path, file_id in files.items():
        stem, folders = _split(path)
        offered[stem][folders] = max(file_id, offered[stem].get(folders, 0))  # the newest
    wanted: dict[str, dict[Folders, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        stem, folders = _split(name)
        wanted[stem][folders].append(name)
    matches: dict[str, int] = {}
    for stem, places in wanted.items():
        for folders, alike in places.items():
            best = _closest(folders, offered[stem])
            if best is not None and _closest(best, places) == folders:
                matches |= dict.fromkeys(alike, offered[stem][best])
    return matches


def _split(path: str) -> tuple[str, Folders]:
    *folders, name = re.split(r"[/\\]", path.casefold())
    return ENDING.sub("", name).strip(), frozenset(folders) - {"", ".", ".."}


def _closest(folders: Folders, others: Iterable[Folders]) -> Folders | None:
    shared = {other: len(folders & other) for other in others}
    most = max(shared.values(), default=0)
    best = [other for other, count in shared.items() if count == most]
    return best[0] if len(best) == 1 else None
