"""What a user can choose when training. Each kind of model reads some of it."""

from collections.abc import Sequence
from dataclasses import fields

from analytics.errors import InputError
from analytics.nirs.settings import SearchSettings
from analytics.stored import Stored

LABELS = {
    "features": "Features",
    "align_by_position": "Readers saw different texts: align trials by position",
    "max_trials": "Use only the first so many trials",
    "screen": "Keep only the indicators that pass the ANOVA",
    "alpha": "Ridge penalty (the paper's lambda)",
    "gamma": "Low-rank penalty (gamma)",
    "splits": "Random half splits",
    "drop_gave_up": "On a scale of 1 to 5, leave out ratings of 1 (gave up)",
    "mirror": "Count paths to the left and to the right as alike",
    "chromophores": "Chromophores",
    "imfs": "IMFs",
    "segments": "SAX segments",
    "symbols": "SAX symbols",
    "max_channels": "Most channels in a combination",
    "max_k": "Largest k",
    "forward_selection": "Choose the statistics by forward selection",
    "shuffles": "Label shuffles in the permutation test",
    "seed": "Random seed",
}
RANGES = {
    "max_trials": (1, 1000),
    "alpha": (0, 1e9),
    "gamma": (0, 1e9),
    "splits": (2, 1000),
    "shuffles": (0, 9999),
    "seed": (0, 2**32),
}
FEWEST_SHUFFLES = 100  # with fewer, p cannot fall below 0.01


class Settings(Stored, frozen=True):
    features: tuple[str, ...] = ()  # none means the kind's own
    align_by_position: bool = False
    max_trials: int | None = None
    screen: bool = False
    alpha: float = 1.0
    gamma: float = 1.0
    splits: int = 100
    drop_gave_up: bool = True
    mirror: bool = False
    chromophores: Sequence[str] = SearchSettings.chromophores
    imfs: Sequence[int] = SearchSettings.imfs
    segments: Sequence[int] = SearchSettings.segments
    symbols: Sequence[int] = SearchSettings.symbols
    max_channels: int = SearchSettings.max_channels
    max_k: int = SearchSettings.max_k
    forward_selection: bool = False
    shuffles: int = 199  # 0 skips the test, and the model then gives no estimates
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (lowest, highest) in RANGES.items():
            if (value := getattr(self, name)) is not None and not lowest <= value <= highest:
                raise InputError(f"{name} must be from {lowest} to {highest:,.0f}.")
        if 0 < self.shuffles < FEWEST_SHUFFLES:
            raise InputError(f"The test needs at least {FEWEST_SHUFFLES} shuffles to reach p < 0.01.")

    @property
    def search(self) -> SearchSettings:
        """Those of the fNIRS search."""
        return SearchSettings(**{field.name: getattr(self, field.name) for field in fields(SearchSettings)})
