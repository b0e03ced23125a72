"""EyeLink ASC files, as SR Research's edf2asc writes them."""

import codecs
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean, mode

import numpy as np

from analytics.arrays import Floats, Texts
from analytics.errors import InputError
from analytics.formats.content import as_ascii, decode, read_bytes, read_chunks
from analytics.formats.gaze.columns import positive
from analytics.formats.gaze.eyelink_samples import OFF_SCALE, SampleParser
from analytics.formats.gaze.eyelink_trials import Span, find_trials
from analytics.formats.gaze.timeline import MAX_TIME_MS
from analytics.gaze.recording import (
    Blinks,
    Fixations,
    GazeRecording,
    Message,
    PupilUnit,
    Saccades,
    Samples,
    Screen,
    Unit,
)

EDF_ADVICE = (
    "This is an EyeLink EDF file. Convert it to ASC with edf2asc or the EDF Converter, "
    "both in SR Research's free EyeLink Developers Kit, and upload the .asc file."
)
UNITS: dict[str, Unit] = {"GAZE": "px", "HREF": "href"}
PUPIL_UNITS: dict[str, PupilUnit] = {"AREA": "area", "DIAMETER": "diameter"}
# How many numbers follow the eye, and how many of them are positions.
EVENT_SIZES = {"EFIX": (6, 2), "ESACC": (9, 4), "EBLINK": (3, 0)}

_ASC = re.compile(
    rb"(?:^|\n)(\*\* (CONVERTED FROM|TYPE: EDF)|MSG[ \t]+[\d.]+[ \t]|EFIX [LR] +\d"
    rb"|START[ \t]+[\d.]+[ \t]+(LEFT|RIGHT))"
)
_OFFSET = re.compile(r"([-+]?\d{1,6})\s+(\S.*)")
_VALIDATION = re.compile(r"!CAL VALIDATION .*?(LEFT|RIGHT) +\w+ +ERROR +(\d+\.?\d*) avg")
_COORDS = re.compile(r"(GAZE|DISPLAY)_COORDS[ =]*" + r"[ ,\t]+(-?\d{1,6}(?:\.\d+)?)" * 4)


def is_edf(start: bytes) -> bool:
    return start.startswith(b"SR_RESEARCH")


def is_asc(start: bytes) -> bool:
    return _ASC.search(as_ascii(start)) is not None


def read(path: Path) -> GazeRecording:
    chunks = read_chunks(path)
    first = next(chunks, b"")
    if b"\0" in first[:8]:
        chunks, first = iter(()), decode(read_bytes(path)).encode()
    parser = SampleParser()
    parser.split(chain([first.removeprefix(codecs.BOM_UTF8)], chunks))
    log = _Log()
    for line in decode(b"".join(parser.other_lines).replace(b"\0", b"")).split("\n"):
        try:
            log.read(line)
        except (ValueError, IndexError, KeyError) as error:
            raise InputError(f"The ASC file has a damaged line: “{' '.join(line.split())[:60]}”.") from error
    return log.recording(parser.samples())


@dataclass
class _Log:
    """Collects what the lines between the samples say."""

    messages: list[Message] = field(default_factory=list)
    blocks: list[list[float]] = field(default_factory=list)  # start, and end if the file gets that far
    events: dict[str, list[list[float]]] = field(default_factory=lambda: defaultdict(list))
    units: dict[str, set[Unit]] = field(default_factory=lambda: defaultdict(set))
    event_words: list[str] = field(default_factory=list)
    pupil_unit: PupilUnit = "unknown"
    rates_hz: list[float] = field(default_factory=list)
    resolutions: list[tuple[float, float]] = field(default_factory=list)
    sizes_px: dict[str, tuple[float, float]] = field(default_factory=dict)
    latest_errors_deg: dict[str, float] = field(default_factory=dict)
    block_errors_deg: list[float] = field(default_factory=list)

    def read(self, line: str) -> None:
        if not line[:1].isupper():
            return
        kind, *words = line.split()
        if kind in EVENT_SIZES:
            self._event(kind, words)
        elif kind == "MSG":
            self._message(_time(words[0]), "".join(line.split(maxsplit=2)[2:]).strip())
        elif kind == "START":
            self.blocks.append([_time(words[0])])
            self.block_errors_deg += self.latest_errors_deg.values()
        elif kind == "END" and self.blocks:
            self.blocks[-1][1:] = [_time(words[0])]
            if "RES" in words[:-2]:
                self.resolutions.append((_number(words[-2]), _number(words[-1])))
        elif kind == "PUPIL":
            self.pupil_unit = PUPIL_UNITS.get(words[0], "unknown")
        elif kind in ("SAMPLES", "EVENTS"):
            if kind == "EVENTS":
                self.event_words = words
            else:
                self.units[kind].add(UNITS.get(words[0], "unknown"))
            if "RATE" in words and 0 < (rate_hz := _number(words[words.index("RATE") + 1])) < 1e5:
                self.rates_hz.append(rate_hz)

    def _event(self, kind: str, words: list[str]) -> None:
        size, positions = EVENT_SIZES[kind]
        numbers = list(map(_number if "." in words else float, words[1:]))
        unit = UNITS.get(self.event_words[0], "unknown") if self.event_words else "px"
        given = len(numbers) - 2 * ("RES" in self.event_words)
        if unit == "href" and given > size:
            unit = "px"  # both are given, HREF first
            del numbers[3 : 3 + given - size]
        if positions:
            self.units["EVENTS"].add(unit)
        if len(numbers) < size or not numbers[2] < MAX_TIME_MS:
            raise ValueError
        self.events[kind].append([{"L": 0, "R": 1}[words[0]], _time(words[1]), *numbers[2:size]])

    def _message(self, t_ms: float, text: str) -> None:
        if delayed := _OFFSET.fullmatch(text):  # a leading number is how late the message was sent
            t_ms, text = t_ms - int(delayed[1]), delayed[2]
        self.messages.append(Message(t_ms, text))
        if validation := _VALIDATION.match(text):
            self.latest_errors_deg[validation[1]] = float(validation[2])
        elif coords := _COORDS.match(text):
            left, top, right, bottom = map(float, coords.groups()[1:])
            if right > left and bottom > top:
                # The last pixel is meant, but many scripts write the size.
                width, height = right - left, bottom - top
                self.sizes_px[coords[1]] = width + width % 2, height + height % 2

    def recording(self, samples: Samples) -> GazeRecording:
        if not len(samples) and not self.events:
            raise InputError("The ASC file holds no samples and no events. Convert the EDF again with both.")
        if 2000 in self.rates_hz:  # whole milliseconds name two samples each
            samples.t_ms[1:][(np.diff(samples.t_ms) == 0) & (samples.t_ms[1:] % 1 == 0)] += 0.5
        fixations, saccades, blinks = self._fixations(), self._saccades(), self._blinks()
        times = [
            t_ms
            for t_ms in (samples.t_ms, fixations.start_ms, saccades.start_ms, blinks.start_ms)
            if len(t_ms)
        ]
        messages = tuple(sorted(self.messages, key=lambda message: message.t_ms))
        if not (trials := find_trials(messages, self._spans(times))):
            raise InputError("The ASC file has no data between a START and its END. Convert the EDF again.")
        event_unit = self._unit("EVENTS")
        unit = self._unit("SAMPLES") if len(samples) else event_unit
        return GazeRecording(
            format="EyeLink ASC",
            unit=unit,
            separate_event_unit=event_unit if event_unit != unit and self.events else None,
            samples=samples,
            fixations=fixations if self.events else None,
            saccades=saccades if self.events else None,
            blinks=blinks if self.events else None,
            trials=trials,
            messages=messages,
            screen=self._screen(unit),
            pupil_unit=self.pupil_unit,
            declared_rate_hz=mode(self.rates_hz) if self.rates_hz else None,
            accuracy_deg=round(fmean(self.block_errors_deg), 3) if self.block_errors_deg else None,
        )

    def _unit(self, kind: str) -> Unit:
        if len(self.units[kind]) > 1:
            raise InputError(
                "The ASC file mixes screen and other coordinates. Convert the EDF again as GAZE."
            )
        return next(iter(self.units[kind]), "px")

    def _spans(self, clocks: list[Floats]) -> list[Span]:
        """Each block, to just past its last sample. One that was never closed ends with its data."""
        blocks = self.blocks or [[min(float(t_ms[0]) for t_ms in clocks)]]
        if any(later[0] < earlier[-1] for earlier, later in pairwise(blocks)):
            raise InputError(
                "The ASC file's clock runs backward. If recordings were joined, upload them apart."
            )
        starts, ends = np.array([(block[0], block[-1]) for block in blocks]).T
        following = np.append(starts[1:], np.inf)
        for t_ms in clocks:
            last = np.searchsorted(t_ms, following) - 1
            ends = np.where(last < 0, ends, np.maximum(ends, t_ms[last] + 0.5))
        return list(zip(starts.tolist(), np.minimum(ends, following).tolist(), strict=True))

    def _screen(self, unit: Unit) -> Screen:
        width, height = self.sizes_px.get("GAZE") or self.sizes_px.get("DISPLAY") or (None, None)
        known = [pair for pair in self.resolutions if unit == "px" and all(0 < n < 1e4 for n in pair)]
        across, down = np.median(known, axis=0).round(3).tolist() if known else (None, None)
        return Screen(width, height, px_per_deg_x=across, px_per_deg_y=down)

    def _columns(self, kind: str) -> tuple[Texts, Floats, Floats, Floats]:
        size, positions = EVENT_SIZES[kind]
        eye, start, duration, *_ = columns = np.array(self.events.get(kind, [])).reshape(-1, size).T
        rest = columns[3:]
        rest[:positions][abs(rest[:positions]) >= OFF_SCALE] = np.nan
        return np.where(eye == 0, "left", "right"), start, duration, rest

    def _fixations(self) -> Fixations:
        eye, start, duration, (x, y, pupil) = self._columns("EFIX")
        return Fixations.of(start, eye=eye, duration_ms=duration, x=x, y=y, pupil=positive(pupil))

    def _saccades(self) -> Saccades:
        eye, start, duration, (start_x, start_y, end_x, end_y, amplitude, peak) = self._columns("ESACC")
        return Saccades.of(
            start,
            eye=eye,
            duration_ms=duration,
            start_x=start_x,
            start_y=start_y,
            end_x=end_x,
            end_y=end_y,
            amplitude_deg=np.where(
                np.isnan(start_x + end_x), np.nan, amplitude
            ),  # else it is in the millions
            peak_velocity_deg_s=peak,
        )

    def _blinks(self) -> Blinks:
        eye, start, duration, _ = self._columns("EBLINK")
        return Blinks.of(start, eye=eye, duration_ms=duration)


def _number(word: str) -> float:
    return np.nan if word == "." else float(word)


def _time(word: str) -> float:
    if not abs(t_ms := float(word)) < MAX_TIME_MS:
        raise ValueError
    return t_ms
