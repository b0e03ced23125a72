"""Everything that a researcher can choose, with the paper's defaults."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from analytics.errors import InputError
from analytics.nirs.concentration import CHROMOPHORE_NAMES, CHROMOPHORES

IMFS = (1, 2, 3, 4, 5)
SEGMENTS = (100, 650, 1300)
SYMBOLS = (5, 6, 7, 8)
STATISTICS = ("mean", "variance", "sd", "skewness", "kurtosis")
PAPER_STATISTICS = (2, 3, 4)
MAX_CHANNELS = 4
MAX_K = 25
SHUFFLES = 255  # with the true labels, they fill whole vector steps


class View(NamedTuple):
    """One way to turn a channel's trial into five statistics."""

    chromophore: str
    imf: int
    segments: int
    symbols: int

    def __str__(self) -> str:
        name = CHROMOPHORE_NAMES[self.chromophore]
        return f"{name}, IMF {self.imf}, {self.segments} segments, {self.symbols} symbols"


@dataclass(frozen=True)
class SearchSettings:
    chromophores: Sequence[str] = CHROMOPHORES
    imfs: Sequence[int] = IMFS
    segments: Sequence[int] = (1300,)
    symbols: Sequence[int] = (8,)
    max_channels: int = MAX_CHANNELS
    max_k: int = MAX_K
    forward_selection: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        offered = {"chromophores": CHROMOPHORES, "imfs": IMFS, "segments": SEGMENTS, "symbols": SYMBOLS}
        for name, choices in offered.items():
            if not (chosen := getattr(self, name)) or not set(chosen) <= set(choices):
                raise InputError(f"Choose {name} from {', '.join(map(str, choices))}.")
        if not (1 <= self.max_channels <= MAX_CHANNELS and 1 <= self.max_k <= MAX_K):
            raise InputError(f"The search takes 1 to {MAX_CHANNELS} channels, and k from 1 to {MAX_K}.")

    @property
    def views(self) -> list[View]:
        return [View(*view) for view in product(self.chromophores, self.imfs, self.segments, self.symbols)]
