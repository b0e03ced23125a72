"""Which file a name in a recording means. Where that is in doubt, none."""

import re
from collections import defaultdict
from collections.abc import Iterable

ENDING = re.compile(r"\.(ias|csv|tsv|txt|xlsx?|png|jpe?g|gif|webp|bmp)(\.gz)?$")

Folders = frozenset[str]


def match_names(names: Iterable[str], paths: Iterable[str]) -> dict[str, str]:
    """The path for each name: named alike but for its ending, in the most alike folders; of twins, the last.

    A file goes only to the name that fits it best. Experiment Builder gives every participant an IA_1.ias
    of their own, and another's would give wrong measures.
    """
    offered: dict[str, dict[Folders, str]] = defaultdict(dict)
    for path in paths:
        stem, folders = _split(path)
        offered[stem][folders] = path
    wanted: dict[str, dict[Folders, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        stem, folders = _split(name)
        wanted[stem][folders].append(name)
    matches: dict[str, str] = {}
    for stem, places in wanted.items():
        for folders, alike in places.items():
            best = _closest(folders, offered[stem])
            if best is not None and _closest(best, places) == folders and not _numbered_apart(folders, best):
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


def _numbered_apart(one: Folders, other: Folders) -> bool:
    """Such as p01 and p02, which are two participants' folders."""
    shapes = [{re.sub(r"\d", "0", folder) for folder in folders} for folders in (one - other, other - one)]
    return not shapes[0].isdisjoint(shapes[1])
