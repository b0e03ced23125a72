"""What a conversion gives, and how its blocks are named and counted."""

import hashlib
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from analytics.visit import Block, BlockKind

if TYPE_CHECKING:
    from PIL.Image import Image

# Thai, Lao, Burmese, Khmer, Chinese and Japanese. The snippet's page/text.ts counts by the same rule.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uf900-\ufaff]")
RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufefc]")
LINE_BREAKING = re.compile(r"\s|(?<=[^\W\d])[-\u00ad\u2010](?=\s*[^\W\d])")
PLAIN_PAPER_SHARE = 0.7
# Japanese comes before Chinese, whose characters it also uses.
SCRIPTS = {
    "ja": re.compile(r"[\u3040-\u30ff]"),
    "zh": re.compile(r"[\u4e00-\u9fff]"),
    "ko": re.compile(r"[\uac00-\ud7af]"),
    "he": re.compile(r"[\u05d0-\u05ea]"),
    "ar": re.compile(r"[\u0620-\u064a]"),
}


def count_words(text: str) -> int:
    """In scripts without spaces, two characters count as a word."""
    spaced, unspaced = UNSPACED.subn(" ", text)
    if not unspaced:
        return len(text.split())
    return math.ceil(unspaced / 2) + len(re.findall(r"[A-Za-z0-9_]\S*", spaced))


def is_right_to_left(text: str) -> bool:
    letters = len(RIGHT_TO_LEFT.findall(text))
    return letters > 0 and letters > len(re.findall("[A-Za-z]", text))


def likely_language(text: str) -> str:
    """By its script, or "" for Latin and others, so that a screen reader takes a voice for it."""
    found = (code for code, script in SCRIPTS.items() if len(script.findall(text)) > len(text) / 5)
    return "" if text.isascii() else next(found, "")


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=6).hexdigest()


@dataclass
class Document:
    html: str = ""
    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    sheets: int = 0  # Pages of a PDF
    notes: list[str] = field(default_factory=list)  # What its author should know about the conversion
    repeats: Counter[str] = field(default_factory=Counter, repr=False)

    def add_block(
        self, kind: BlockKind, text: str, level: int = 0, picture: str = "", label: str = ""
    ) -> str:
        """Returns its id, which depends on its text and picture, not on its place or its line breaks."""
        name = digest((LINE_BREAKING.sub("", text) + picture).encode())
        repeat = self.repeats[name]
        self.repeats[name] += 1
        block_id = f"b-{name}-{repeat}"
        self.blocks.append(Block(block_id, int(name, 16) % 2**31, repeat, kind, level, count_words(text)))
        self.texts.append(label or text)
        return block_id


@dataclass(frozen=True)
class Pictures:
    """Where a document's pictures are kept, and the address that its HTML gives for that folder."""

    folder: Path
    url: str

    def url_of(self, name: str) -> str:
        return f"{self.url}{name}.webp"

    def save(self, name: str, image: "Image") -> None:
        # Print on plain paper is smaller, and quicker to encode, without loss.
        commonest_count, _ = max(image.getcolors(256) or [(0, 0)])
        if commonest_count > PLAIN_PAPER_SHARE * image.width * image.height:
            image.save(self.folder / f"{name}.webp", lossless=True, quality=0, method=1)
        else:
            image.save(self.folder / f"{name}.webp", quality=75, method=0)
