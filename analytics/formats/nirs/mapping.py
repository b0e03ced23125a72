"""What the columns of a table of haemoglobin hold, and how much of that their names say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from analytics.errors import InputError

# Per unit: micromolar, or micromolar millimetres where the device leaves the light's path in.
UNITS = {"µM": 1.0, "mM": 1e3, "M": 1e6, "mM·mm": 1e3, "mM·cm": 1e4}
SECONDS_PER_UNIT = {"s": 1.0, "ms": 1e-3}

_HB = r"(?:[-_ ]?(?:hb|ha?emoglobin))?"
CHROMOPHORE_WORDS = {
    "hbr": re.compile(rf"(?<![a-z])(?:deoxy{_HB}|hbr|hhb)(?![a-z])", re.IGNORECASE),
    "hbo": re.compile(rf"(?<![a-z])(?:oxy{_HB}|hbo2?|o2hb)(?![a-z])", re.IGNORECASE),
}
_UNIT_WORDS = {
    "mM·mm": r"m(?:M|mol)\W?mm",
    "mM·cm": r"m(?:M|mol)\W?cm",
    "µM": r"[uµμ](?:M|mol(?:/L)?)|micromolar",
    "mM": r"mM|mmol(?:/L)?",
    "M": r"M|mol/L|molar",
}
_UNIT = re.compile(
    rf"[(\[（［_ ](?:{'|'.join(f'({words})' for words in _UNIT_WORDS.values())})[)\]）］]?$", re.I
)
_TIME = re.compile(r"(?:time(?:stamp)?|t|seconds)[\W_]*(s|secs?|seconds|ms|msec)?\W*", re.IGNORECASE)
_MARKERS = re.compile(r"(?:mark(?:er)?|event|trigger|stim(?:ulus)?)s?", re.IGNORECASE)
_PARTICIPANT = re.compile(r"(?:participant|subject)(?:[\W_]?(?:id|code))?", re.IGNORECASE)


@dataclass(frozen=True)
class TableMapping:
    """Columns by name. The first of `hbo` and the first of `hbr` are one channel, and so on."""

    hbo: Sequence[str] = ()
    hbr: Sequence[str] = ()
    unit: str | None = None  # one of UNITS; None judges between molar and micromolar by size
    time: str | None = None
    time_unit: str = "s"
    rate_hz: float | None = None  # for a table without times
    markers: str | None = None  # a marker's name where one is set; empty or 0 elsewhere
    participant: str | None = None  # for a table of several people

    def problem(self, columns: Sequence[str]) -> str | None:
        """Why a table with these columns cannot be read so."""
        named = [*self.hbo, *self.hbr, *filter(None, [self.time, self.markers, self.participant])]
        if absent := set(named) - set(columns):
            return f"The table has no column “{min(absent)}”."
        if not self.hbo or len(self.hbo) != len(self.hbr):
            return "Say which columns hold HbO and which hold HbR, one of each for every channel."
        if len(set(named)) < len(named):
            return "A column is used for two things."
        if not self.time and not (self.rate_hz and self.rate_hz > 0):
            return "Say which column holds the time, or give the sampling rate."
        if (self.unit and self.unit not in UNITS) or self.time_unit not in SECONDS_PER_UNIT:
            return f"Concentrations may be in {', '.join(UNITS)}, and time in s or ms."
        return None


class MappingNeeded(InputError):
    """The table can be read once someone says what its columns hold."""

    def __init__(self, problem: str, columns: Sequence[str], proposal: TableMapping) -> None:
        super().__init__(problem)
        self.columns, self.proposal = list(columns), proposal


def is_haemoglobin_header(row: Sequence[str]) -> bool:
    hbo, hbr = ({cell for cell in row if words.search(cell)} for words in CHROMOPHORE_WORDS.values())
    # A title may name both, but in one cell; an exam may ask about oxygen, but at length.
    return all(any(len(cell) < 60 for cell in only) for only in (hbo - hbr, hbr - hbo))


def channel_name(column: str) -> str:
    """A column's name without its chromophore and unit: "s1-d2 HbO (µM)" gives "S1_D2"."""
    name = _UNIT.sub("", column)
    for words in CHROMOPHORE_WORDS.values():
        name = words.sub("", name)
    if match := re.search(r"S(\d+)[\W_]*D(\d+)", name, re.IGNORECASE):
        return f"S{int(match[1])}_D{int(match[2])}"
    name = " ".join(re.findall(r"[^\W_]+", name)).upper()
    return re.sub(r"^(?:CH(?:ANNEL)? ?)?0*(\d+)$", r"CH\1", name or "1")


def matching_columns(hbo: Sequence[str], hbr: Sequence[str]) -> list[str]:
    """The HbR columns in the order of the HbO columns' channels, or none if their names do not pair up."""
    by_channel = {channel_name(name): name for name in hbr}
    pair_up = len(hbo) == len(hbr) and sorted(map(channel_name, hbo)) == sorted(by_channel)
    return [by_channel[channel_name(name)] for name in hbo] if pair_up else []


def propose_mapping(columns: Sequence[str]) -> TableMapping:
    hbr, hbo = ([name for name in columns if words.search(name)] for words in CHROMOPHORE_WORDS.values())
    hbr = matching_columns(hbo, hbr)
    units = {
        match and list(_UNIT_WORDS)[(match.lastindex or 1) - 1] for match in map(_UNIT.search, hbo + hbr)
    }
    time = next(filter(None, map(_TIME.fullmatch, columns)), None)
    return TableMapping(
        hbo=hbo,
        hbr=hbr,
        unit=units.pop() if len(units) == 1 else None,
        time=time.string if time else None,
        time_unit="ms" if time and (time[1] or "").lower().startswith("ms") else "s",
        markers=next(filter(_MARKERS.fullmatch, columns), None),
        participant=next(filter(_PARTICIPANT.fullmatch, columns), None),
    )
