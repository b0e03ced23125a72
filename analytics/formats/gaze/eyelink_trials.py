"""Trials from the messages that SR Research's Data Viewer defines, or else from recording blocks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

from analytics.formats.table import column_key
from analytics.gaze.recording import Message, Trial

Span = tuple[float, float]

STIMULUS_VARIABLES = ("stimulus", "stimulusname", "image", "imagename", "imagefile", "pagename")
_IMAGE = re.compile(r"!V\s+IMGLOAD\s+\w+\s+(.+?\.[A-Za-z]{3,4})(\s|$)")


def stimulus_among(variables: Mapping[str, str]) -> str:
    by_key = {column_key(name): value for name, value in variables.items()}
    return next((by_key[key] for key in STIMULUS_VARIABLES if key in by_key), "")


def find_trials(messages: Sequence[Message], blocks: Sequence[Span]) -> tuple[Trial, ...]:
    """A trial is what was recorded from a TRIALID up to its TRIAL_RESULT or the next TRIALID."""
    markers = [(m.t_ms, m.text[len("TRIALID") :].strip()) for m in messages if m.text.startswith("TRIALID")]
    by_markers = _between(_moved_to_block_starts(markers, blocks), messages, blocks)
    return by_markers or _between([(start, "") for start, _ in blocks], messages, blocks)


def _between(
    markers: list[tuple[float, str]], messages: Sequence[Message], blocks: Sequence[Span]
) -> tuple[Trial, ...]:
    starts, ends = [block[0] for block in blocks], [block[1] for block in blocks]
    times = [message.t_ms for message in messages]
    trials: list[Trial] = []
    for (opened, name), following in zip(markers, [t for t, _ in markers[1:]] + [float("inf")], strict=False):
        own = messages[bisect_left(times, opened) : bisect_left(times, following)]
        results = (m.t_ms for m in own if m.text.startswith("TRIAL_RESULT") and m.t_ms > opened)
        closed = next(results, following)
        first, last = bisect_right(ends, opened), bisect_left(starts, closed) - 1
        if first <= last and opened < closed:
            span = max(opened, starts[first]), min(closed, ends[last])
            trials.append(_trial(name or str(len(trials) + 1), span, [m.text for m in own]))
    return tuple(trials)


def _moved_to_block_starts(
    markers: list[tuple[float, str]], blocks: Sequence[Span]
) -> list[tuple[float, str]]:
    """Some scripts name a trial only after they start to record it: a block's only marker opens it."""
    times = [t_ms for t_ms, _ in markers]
    moved, previous_end = list(markers), float("-inf")
    for start, end in blocks:
        first, last = bisect_left(times, previous_end), bisect_left(times, end)
        if last - first == 1:
            moved[first] = min(times[first], start), markers[first][1]
        previous_end = end
    return moved


def _trial(name: str, span: Span, texts: list[str]) -> Trial:
    variables, image, word_box_file = {}, "", ""
    for text in texts:
        match text.split(maxsplit=3):
            case ["!V", "TRIAL_VAR", variable, *value] if value not in ([], ["."]):
                variables[variable] = value[0]
            case ["!V", "IAREA", "FILE", path]:
                word_box_file = path
            case ["!V", "IMGLOAD", *_] if found := _IMAGE.match(text):
                image = image or PureWindowsPath(found[1]).name
    return Trial(name, *span, image or stimulus_among(variables), variables, word_box_file)
