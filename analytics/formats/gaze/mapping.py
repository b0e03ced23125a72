"""Which column of an unknown table holds what. A person confirms it once, and a study stores it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Any, Literal, Self

from analytics.errors import InputError
from analytics.gaze.recording import DeviceClass

# Each role, with the names that suggest it, once units and punctuation are gone.
_GAZE = r"(gaze|eye|por|fix|fixation|avg|average|mean)?(point|pos|position|coord|coordinate|location)?"
ROLES = {
    "participant": r"(participant|subject|subj|sub|reader|person|recordingsessionlabel)(id|name|code|nr)?",
    "trial": r"trial(id|index|name|number|nr|no|num)?",
    "stimulus": r"(stimulus|stim|text|passage|image|item|page|media)(id|name|file)?",
    "time": r"t|(recording|fix|fixation|event)?(time|timestamp|start|onset)(trial)?(time)?",
    "duration": r"(fix|fixation|event)?(duration|dur)",
    "end": r"(fix|fixation|event)?(end|offset|stop)(trial)?(time)?",
    "x": rf"(left|l)?{_GAZE}(left)?x{_GAZE}(left|l)?",
    "y": rf"(left|l)?{_GAZE}(left)?y{_GAZE}(left|l)?",
    "pupil": r"(left|l)?pupil(size|diameter|area)?(left|l)?",
    "right_x": rf"(right|r){_GAZE}x|{_GAZE}(rightx|x(right|r))",
    "right_y": rf"(right|r){_GAZE}y|{_GAZE}(righty|y(right|r))",
    "right_pupil": r"(right|r)pupil(size|diameter|area)?|pupil(size|diameter|area)?(right|r)",
}
_UNIT_WORDS = {
    "s": "s", "sec": "s", "seconds": "s", "ms": "ms", "msec": "ms", "us": "us", "μs": "us",
    "px": "px", "pix": "px", "pixels": "px", "deg": "deg", "°": "deg", "norm": "screen", "mm": "mm",
}  # fmt: skip

TimeUnit = Literal["s", "ms", "us", ""]
FIXATION_RANGES: dict[TimeUnit, tuple[float, float]] = {"s": (0.04, 2), "ms": (40, 2e3), "us": (4e4, 2e6)}


@dataclass(frozen=True)
class ColumnMapping:
    """Roles hold column names, and "" means none. Beside `right_x`, plain `x` is the left eye."""

    rows: Literal["samples", "fixations"] = "samples"
    time: str = ""  # a sample's time, or a fixation's start
    duration: str = ""
    end: str = ""
    x: str = ""
    y: str = ""
    pupil: str = ""
    right_x: str = ""
    right_y: str = ""
    right_pupil: str = ""
    participant: str = ""
    trial: str = ""
    stimulus: str = ""
    time_unit: TimeUnit = ""
    duration_unit: TimeUnit = ""  # if it differs from `time_unit`
    rate_hz: float | None = None  # for samples without a time column
    unit: Literal["px", "deg", "screen", ""] = ""
    y_grows_upward: bool = False
    screen_height_px: float | None = None  # to turn such a y over, if it is in pixels
    lost_value: float | None = None  # what x and y both hold in a lost sample, such as 0 or -1
    device_class: DeviceClass = "lab"

    @property
    def columns(self) -> list[str]:
        return [column for role in ROLES if (column := getattr(self, role))]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        import msgspec

        try:
            mapping = msgspec.convert(stored, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"The column mapping is not valid: {error}.") from error
        if unknown := set(stored) - set(vars(mapping)):
            raise InputError(f"A column mapping has no setting “{min(unknown)}”.")
        return mapping

    def lacks(self) -> list[str]:
        """What must still be said before a table can be read, in words."""
        of_samples = self.rows == "samples"
        needs = {
            "the x and y columns": self.x and self.y,
            "both x and y of the right eye": bool(self.right_x) == bool(self.right_y),
            "the unit of x and y": self.unit,
            "the screen's height": not (self.y_grows_upward and self.unit == "px") or self.screen_height_px,
            "a time column or a sampling rate": not of_samples or self.time or (self.rate_hz or 0) > 0,
            "a duration column, or start and end": of_samples or self.duration or (self.time and self.end),
            "the unit of time": self.time_unit
            or not (self.time or (self.duration and not self.duration_unit)),
        }
        return [need for need, met in needs.items() if not met]


class MappingNeededError(InputError):
    """A table of no known format. It carries what a page needs to ask which column is which."""

    def __init__(
        self, message: str, columns: list[str], preview: list[list[str]], proposal: ColumnMapping
    ) -> None:
        super().__init__(message)
        self.columns, self.preview, self.proposal = columns, preview, proposal

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.columns, self.preview, self.proposal)


def propose_mapping(columns: Iterable[str]) -> ColumnMapping:
    """From the names alone. A unit that no name states is left for a person to give."""
    chosen: dict[str, Any] = {}
    units: dict[str, str] = {}
    for column in columns:
        words = re.findall(r"[^\W_]+|°", column[:200].casefold())
        unit = _UNIT_WORDS.get(words[-1], "") if len(words) > 1 else ""
        name = "".join(words[:-1] if unit else words)
        role = next((role for role, names in ROLES.items() if re.fullmatch(names, name)), None)
        if role and role not in chosen:
            chosen[role], units[role] = column, unit
    if "x" not in chosen:  # only the right eye was recorded
        for role in ("x", "y", "pupil"):
            chosen[role], units[role] = (
                chosen.pop(f"right_{role}", chosen.get(role, "")),
                units.get(f"right_{role}", ""),
            )
    for setting, role, allowed in (
        ("time_unit", "time", ("s", "ms", "us")),
        ("duration_unit", "duration", ("s", "ms", "us")),
        ("unit", "x", ("px", "deg", "screen")),
    ):
        chosen[setting] = units[role] if units.get(role) in allowed else ""
    return ColumnMapping(rows="fixations" if "duration" in chosen or "end" in chosen else "samples", **chosen)


def with_plain_units(
    proposal: ColumnMapping, columns: Sequence[str], rows: Sequence[Sequence[str]]
) -> ColumnMapping:
    """For a person to confirm: the units that a table's first rows leave in no doubt."""

    def numbers(column: str) -> list[float]:
        cells = [row[columns.index(column)] for row in rows] if column in columns else []
        return [float(cell) for cell in cells if re.fullmatch(r"-?\d+(\.\d+)?", cell)]

    starts, ends = numbers(proposal.time), numbers(proposal.end)
    spans = [end - start for start, end in zip(starts, ends, strict=False)]
    # A column of durations may have another unit than the times, so it speaks only where there are none.
    gaps = [later - start for start, later in pairwise(starts)] if proposal.rows == "fixations" else []
    fixation = median(spans or gaps or (not proposal.time and numbers(proposal.duration)) or [0])
    time_unit: TimeUnit = next(
        (unit for unit, (low, high) in FIXATION_RANGES.items() if low <= fixation <= high), ""
    )
    is_beyond_degrees = median(numbers(proposal.x) or [0]) > 180
    return replace(
        proposal,
        time_unit=proposal.time_unit or time_unit,
        unit=proposal.unit or ("px" if is_beyond_degrees else ""),
    )
