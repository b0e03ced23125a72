"""The paths that files are sent under."""

import re
import unicodedata
from pathlib import PurePosixPath

from readsense_site.lab.models.studies import PATH_CHARACTERS

NAME_BYTES = 255
CLUTTER = re.compile(r"(?i)(^|/)(__MACOSX/|\.git/|\._|~\$|(\.DS_Store|Thumbs\.db|desktop\.ini)$)")
BY_PRODUCT = re.compile(
    r"(?i)\.(json|mp4|avi|npy|pldata|intrinsics|vcl|md|pdf|log)$"
    r"|(^|/)(readme|changes|licen[cs]e|export_info|world_timestamps)(\.\w+)?$"
)


def clean_path(sent: str) -> str:
    """A relative path that cannot leave the folder that it is joined to. An overlong one keeps its end."""
    printable = "".join(filter(str.isprintable, unicodedata.normalize("NFC", sent))).replace(":", "_")
    names = re.split(r"[/\\]", printable[-PATH_CHARACTERS:])
    fitting = (name.encode()[-NAME_BYTES:].decode(errors="ignore") for name in names)
    return "/".join(name for name in fitting if name.strip(". ")) or "unnamed"


def is_clutter(path: str) -> bool:
    """What operating systems and editors leave in folders."""
    return CLUTTER.search(path) is not None


def is_by_product(path: str) -> bool:
    """What recording software leaves in folders. It is no failure that it cannot be read."""
    return BY_PRODUCT.search(path) is not None


def unpacked_paths(zip_path: str, members: list[str]) -> list[str]:
    """As a desktop would unpack them: in a folder named after the zip, unless they share one already."""
    place = PurePosixPath(zip_path)
    tops = {member.partition("/")[:2] for member in members}
    has_folder = len(tops) == 1 and tops.pop()[1]
    folder = place.parent if has_folder else place.parent / place.stem
    return [clean_path(f"{folder}/{member}") for member in members]
