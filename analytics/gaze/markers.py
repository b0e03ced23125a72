"""Trials cut at the messages that a researcher names."""

from bisect import bisect_right
from collections import Counter
from dataclasses import replace

from analytics.errors import InputError
from analytics.gaze.recording import GazeRecording, Message, Trial


def marked_trials(recording: GazeRecording, start_marker: str, end_marker: str) -> tuple[Trial, ...]:
    """With no marker, the file's own trials. A marked trial ends with the file's trial, at the latest."""
    own = recording.trials
    if not (start_marker.strip() or end_marker.strip()) or not own:
        return own
    ends = _times(recording.messages, end_marker) if end_marker.strip() else []
    if start_marker.strip():
        starts = _times(recording.messages, start_marker, unless=end_marker)
    else:
        starts = [trial.start_ms for trial in own]
    own_ends = [trial.end_ms for trial in own]
    trials = []
    for start, next_start in zip(starts, [*starts[1:], own_ends[-1]], strict=True):
        within = bisect_right(own_ends, start)
        if within == len(own):
            break
        marked_end = ends[bisect_right(ends, start) :][:1]
        end = min(next_start, own_ends[within], *marked_end)
        start = max(start, own[within].start_ms)
        if start < end:
            trials.append(replace(own[within], start_ms=start, end_ms=end))
    if not trials:
        raise InputError("The trial markers enclose none of the recorded data.")
    return _named_apart(trials)


def _times(messages: tuple[Message, ...], marker: str, unless: str = "") -> list[float]:
    """Whole words are tried first, so that "SENTENCE" is not found in "ENDSENTENCE"."""
    wanted, rival = _spaced(marker), _spaced(unless)
    texts = [(message.t_ms, _spaced(message.text)) for message in messages]
    if len(rival) > len(wanted):
        texts = [(t_ms, text) for t_ms, text in texts if rival.strip() not in text]
    for form in wanted, wanted.strip():
        if times := sorted({t_ms for t_ms, text in texts if form in text}):
            return times
    raise InputError(f'No message in the recording holds the trial marker "{marker.strip()}".')


def _spaced(text: str) -> str:
    return f" {' '.join(text.casefold().split())} "


def _named_apart(trials: list[Trial]) -> tuple[Trial, ...]:
    totals, seen = Counter(trial.name for trial in trials), Counter[str]()
    named = []
    for trial in trials:
        seen[trial.name] += 1
        named.append(
            replace(trial, name=f"{trial.name}.{seen[trial.name]}") if totals[trial.name] > 1 else trial
        )
    return tuple(named)
