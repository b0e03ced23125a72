"""How reading time divides into the six patterns, and where on the screen it centres."""

from dataclasses import dataclass

from analytics.pointer import Pattern, attention_centre
from readsense_site.results.tally import Tally


@dataclass
class PatternRow:
    pattern: str
    label: str
    seconds: float


@dataclass
class Behaviour:
    """`attention_centre` is x and y as fractions of the screen; `attention_s` is its 9 by 16 grid."""

    patterns: list[PatternRow]
    attention_centre: list[float] | None
    attention_s: list[list[float]]


def behaviour(tally: Tally) -> Behaviour:
    if not tally.totals:
        return Behaviour([], None, [])
    patterns = [
        PatternRow(each.name.lower(), each.label, float(tally.totals["pattern_s"][each])) for each in Pattern
    ]
    centre = attention_centre(tally.totals["attention"])
    return Behaviour(patterns, list(centre) if centre else None, tally.totals["attention"].round(3).tolist())
