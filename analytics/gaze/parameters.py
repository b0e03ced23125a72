"""What a researcher chooses or supplies for an analysis."""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

import msgspec
from numpy.typing import ArrayLike

from analytics.errors import InputError
from analytics.gaze.recording import Screen
from analytics.stored import Stored

Detector = Literal["auto", "adaptive", "ivt", "idt", "device"]
Direction = Literal["ltr", "rtl"]
EyeChoice = Literal["auto", "left", "right"]
TITLE_CHARACTERS = 110


def _check_positive(values: Mapping[str, float | None]) -> None:
    for name, value in values.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"{name} must be a number above zero.")


class Thresholds(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    peak_noises: float = 5.0  # adaptive: a saccade's peak speed, in multiples of the noise
    ivt_deg_s: float = 30.0
    idt_deg: float = 1.0  # horizontal plus vertical spread
    idt_window_ms: float = 80.0
    min_fixation_ms: float = 40.0

    def __post_init__(self) -> None:
        _check_positive(msgspec.structs.asdict(self))


class Parameters(Stored, frozen=True):
    """Anything left unset is taken from the file."""

    # "auto" is the adaptive detector, or the device's events where the samples cannot be turned into degrees.
    detector: Detector = "auto"
    thresholds: Thresholds = Thresholds()
    eye: EyeChoice = "auto"  # the one with more data, in each trial
    screen: Screen = Screen()  # each value given here replaces the file's
    screen_fills_gaps: bool = False  # whether it serves only where the file has none
    direction: Direction | None = None
    # A trial runs from a message that holds `trial_start` to one that holds `trial_end`, in any letter case.
    trial_start: str = ""
    trial_end: str = ""
    stimulus_variables: str = ""  # the trial variables that together name a trial's text, with commas between

    def __post_init__(self) -> None:
        _check_positive(vars(self.screen))
        for name, choices in ("detector", Detector), ("eye", EyeChoice), ("direction", Direction):
            if getattr(self, name) not in (*get_args(choices), *[None] * (name == "direction")):
                raise InputError(f"{name} must be one of {', '.join(get_args(choices))}.")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        parameters = super().from_json(stored)
        if unknown := set(stored.get("screen", ())) - set(vars(parameters.screen)):
            raise InputError(f"A screen has no setting “{min(unknown)}”.")
        return parameters


@dataclass(frozen=True, eq=False)
class Stimulus:
    """What is known of a text: its word boxes, its length, or both."""

    boxes: ArrayLike | None = None  # (words, 4): left, top, right, bottom in screen pixels, in reading order
    words: Sequence[str] = field(default_factory=tuple)
    characters: int | None = None  # without spaces; counted from `words` if not given

    @property
    def length(self) -> int | None:
        return self.characters or len("".join("".join(self.words).split())) or None

    @property
    def title(self) -> str:
        """Its words, or their opening and a checksum, since long texts may open alike."""
        text = " ".join(" ".join(self.words).split())
        if len(text) <= TITLE_CHARACTERS:
            return text
        opening = text[: TITLE_CHARACTERS // 2].rsplit(" ", 1)[0]
        return f"{opening}… {zlib.crc32(text.encode()):08x}"
