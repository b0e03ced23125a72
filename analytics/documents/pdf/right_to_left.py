"""Files draw Arabic and Hebrew in any order, so such a line is read from where its characters lie."""

import re
import unicodedata
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from analytics.documents.pdf.characters import Characters

CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "WS": " "}  # Any other is "."
RIGHTWARD_RUN = re.compile(r"[LN][LN. ]*L|[LN][LN.]*[LN]")
LEFTWARD_RUN = re.compile(r"R[R. ]*R")
MIRRORED = str.maketrans("()[]{}", ")(][}{")
BACKWARD_BRACKET = re.compile(r"(?<!\S)[)\]}](?=\w)|(?<=\w)[(\[{](?!\w)")
BACKWARD_LAM_ALEF = re.compile("^([\u0622\u0623\u0625\u0627])\u0644$")


class Glyph(NamedTuple):
    left: float
    right: float
    text: str
    word: int  # By the file's own spaces


def logical_order(characters: Characters, row: list[int], size_pt: float, is_rtl: bool) -> str:
    glyphs = glyphs_from_the_left(characters, row)
    parts = [glyphs[0].text]
    for before, after in pairwise(glyphs):
        is_spaced = after.left - before.right > least_space_em(before, after) * size_pt
        parts += [" ", after.text] if is_spaced else [after.text]
    if is_rtl:
        parts.reverse()
    classes = "".join(CLASSES.get(unicodedata.bidirectional(part[0]), ".") for part in parts)
    for run in (RIGHTWARD_RUN if is_rtl else LEFTWARD_RUN).finditer(classes):
        parts[run.start() : run.end()] = reversed(parts[run.start() : run.end()])
    return BACKWARD_BRACKET.sub(lambda bracket: bracket[0].translate(MIRRORED), "".join(parts))


def glyphs_from_the_left(characters: Characters, row: list[int]) -> list[Glyph]:
    """A ligature's letters stay together, and a vowel mark goes with the nearest letter."""
    words = dict(zip(row, accumulate(int(characters.follows_space[index]) for index in row), strict=True))
    letters: list[Glyph] = []
    marks: list[Glyph] = []
    for (left, right), group in groupby(row, key=lambda index: characters.boxes[index, ::2].tolist()):
        indices = list(group)
        text = BACKWARD_LAM_ALEF.sub("\u0644\\1", "".join(characters.text[index] for index in indices))
        is_mark = all(map(unicodedata.combining, text))
        (marks if is_mark else letters).append(Glyph(left, right, text, words[indices[0]]))
    if not letters:
        return marks
    for mark in marks:
        distances = [abs(letter.left + letter.right - mark.left - mark.right) for letter in letters]
        at = distances.index(min(distances))
        letters[at] = letters[at]._replace(text=letters[at].text + mark.text)
    return sorted(letters)


def least_space_em(before: Glyph, after: Glyph) -> float:
    """Arabic leaves gaps inside words, and the file's spaces are often on the wrong side of punctuation."""
    if not (before.text[0].isalpha() and after.text[0].isalpha()):
        return 0.18
    if before.word != after.word:
        return 0.03
    return 0.35 if unicodedata.bidirectional(before.text[0]) == "AL" else 0.18
