"""A page's lines become paragraphs, by their spacing, indents and type."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from analytics.documents.document import UNSPACED, is_right_to_left
from analytics.documents.pdf.geometry import Box
from analytics.documents.pdf.lines import Line

ITEM_MARK = re.compile(r"[•◦▪‣●■\uf0b7\uf0a7]|[-–*] |\(?\d{1,2}[.)] |\[\d{1,3}\] ")
SENTENCE_END = re.compile(r"[.!?:;。！？：؟׃][\"'”’»」)\]\d]*$")
WIDE_PUNCTUATION = re.compile(r"[\u3000-\u303f\uff00-\uffef]")
WORD = re.compile(r"[^\W\d]{4}|[\u0590-\u1dff\u3040-\ud7ff]")
BROKEN_WORD = "\u00ad"
USUAL_PITCH = 1.25


@dataclass
class Passage:
    """A paragraph, a heading (`level` from 1), or a figure (`picture` names its pixels) with its labels."""

    lines: list[Line]
    box: Box
    level: int = 0
    picture: str = ""

    @property
    def joints(self) -> list[str]:
        """What follows each line when they are read as one."""
        return [*(joint(line.text, after.text) for line, after in pairwise(self.lines)), ""][
            : len(self.lines)
        ]

    @property
    def text(self) -> str:
        return "".join(
            line.text[:-1] if after == BROKEN_WORD else line.text + after
            for line, after in zip(self.lines, self.joints, strict=True)
        )

    @property
    def size_pt(self) -> float:
        return median_low(line.size_pt for line in self.lines)


def joint(text: str, following: str) -> str:
    if text[-1] in "-\u00ad\u2010" and text[-2:-1].isalpha():
        return BROKEN_WORD if following[0].islower() else ""
    is_unspaced = all(UNSPACED.match(end) or WIDE_PUNCTUATION.match(end) for end in (text[-1], following[0]))
    return "" if is_unspaced else " "


def paragraphs(lines: list[Line]) -> list[Passage]:
    pitches = [pitch(line, below) for line, below in pairwise(lines) if is_stacked(line, below)]
    # Between the lines of a paragraph, even on a page of short ones.
    usual_pitch = sorted(pitches)[len(pitches) // 4] if len(pitches) > 2 else USUAL_PITCH
    stacks: list[list[Line]] = []
    for line in lines:
        if stacks and is_stacked(stacks[-1][-1], line) and pitch(stacks[-1][-1], line) < usual_pitch + 0.22:
            stacks[-1].append(line)
        else:
            stacks.append([line])
    runs = [run for stack in stacks for run in split(stack)]
    return join_scraps([Passage(run, Box.around(line.box for line in run)) for run in runs])


def join_scraps(passages: list[Passage]) -> list[Passage]:
    """The parts of a formula stand on many levels, and hold no words."""
    joined = passages[:1]
    for passage in passages[1:]:
        last = joined[-1]
        scraps = [not any(WORD.search(line.text) for line in each.lines[:3]) for each in (last, passage)]
        if any(scraps) and last.box.touches(passage.box, passage.size_pt * (0.6 if all(scraps) else 0)):
            joined[-1] = Passage(last.lines + passage.lines, Box.around([last.box, passage.box]))
        else:
            joined.append(passage)
    return joined


def pitch(line: Line, below: Line) -> float:
    return (below.box.top - line.box.top) / line.size_pt


def is_stacked(line: Line, below: Line) -> bool:
    return (
        0.5 < pitch(line, below) < 2.9
        and max(line.box.left, below.box.left) < min(line.box.right, below.box.right)
        and 0.87 < line.size_pt / below.size_pt < 1.15
        and line.is_bold == below.is_bold
    )


def split(stack: list[Line]) -> list[list[Line]]:
    """Evenly spaced lines part at an indent, at an item's mark, or after a sentence that leaves room."""
    box = Box.around(line.box for line in stack)
    margins = [(line.box.left - box.left, box.right - line.box.right) for line in stack]
    if is_right_to_left("".join(line.text for line in stack)):
        margins = [(end, start) for start, end in margins]
    runs = [stack[:1]]
    for index, (above, line) in enumerate(pairwise(stack), 1):
        (indent_above, room_above), (indent, room) = margins[index - 1], margins[index]
        has_room = room_above > line.first_word_pt + line.size_pt
        has_ended = bool(SENTENCE_END.search(above.text))
        is_centred = indent > line.size_pt and abs(indent - room) < 1
        # In a hanging list it is the later lines that are indented, so the next line must come back out.
        comes_back = index + 1 < len(stack) and margins[index + 1][0] < indent - 0.7 * line.size_pt
        is_indented = indent > indent_above + 0.7 * line.size_pt and comes_back and not is_centred
        is_item = ITEM_MARK.match(line.text) and (has_room or has_ended or ITEM_MARK.match(runs[-1][0].text))
        if is_item or (has_ended and (has_room or is_indented)):
            runs.append([])
        runs[-1].append(line)
    return runs
