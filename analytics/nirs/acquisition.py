"""How signals were recorded and processed, and whether others can be compared with them."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, Self

import msgspec

from analytics.errors import InputError

RATE_TOLERANCE = 0.1  # an IMF's frequency band moves with the sampling rate
DISTANCE_TOLERANCE = 0.25  # caps of one layout differ this much between heads
PARAMETER_NAMES = {
    "ppf": "the pathlength factor",
    "motion_correction": "motion correction",
    "low_hz": "the filter's low edge",
    "high_hz": "the filter's high edge",
    "unknown_distance_mm": "the distance where a file gives none",
    "method": "the decomposition",
    "seed": "the decomposition's seed",
    "features_version": "the version of the features",
}


class Acquisition(msgspec.Struct, frozen=True):
    montage: dict[str, float | None]  # each source-detector pair's distance in mm, if known
    rates_hz: tuple[float, float]  # the lowest and the highest
    parameters: dict[str, Any]

    @classmethod
    def of(
        cls, montage: Mapping[str, float | None], rate_hz: float, parameters: Mapping[str, Any]
    ) -> "Acquisition":
        """Of one recording. Parameters that do not change features are dropped."""
        distances = {pair: float(mm) if mm and mm > 0 else None for pair, mm in montage.items()}
        used = {name: parameters.get(name) for name in PARAMETER_NAMES}
        return cls(distances, (float(rate_hz), float(rate_hz)), used)

    @classmethod
    def common(cls, several: Sequence[Self]) -> Self:
        first = several[0]
        if any(one.parameters != first.parameters for one in several):
            raise InputError("These recordings were not all processed with the same parameters.")
        shared = [pair for pair in first.montage if all(pair in one.montage for one in several)]
        known = {pair: [mm for one in several if (mm := one.montage[pair])] for pair in shared}
        rates_hz = [rate for one in several for rate in one.rates_hz]
        montage = {pair: median(distances) if distances else None for pair, distances in known.items()}
        return cls(montage, (min(rates_hz), max(rates_hz)), first.parameters)

    def misfit(self, other: Self, used_pairs: Sequence[str]) -> str:
        """Why a model that was trained on these signals cannot take the other's. Empty if it can."""
        # Pairs have the same names in most layouts, so the whole montage must be there.
        if absent := [pair for pair in self.montage if pair not in other.montage]:
            return f"The montage differs: the model's has {', '.join(absent[:5])}, which this one lacks."
        for pair in used_pairs:
            own, given = self.montage[pair], other.montage[pair]
            if own and given and abs(given / own - 1) > DISTANCE_TOLERANCE:
                return (
                    f"The montage differs: {pair} spans {own:.0f} mm in the model, and {given:.0f} mm here."
                )
        lowest, highest = self.rates_hz
        for rate_hz in other.rates_hz:
            if not lowest * (1 - RATE_TOLERANCE) <= rate_hz <= highest * (1 + RATE_TOLERANCE):
                trained = " to ".join(dict.fromkeys(f"{rate:.3g}" for rate in self.rates_hz))
                return f"The model was trained on signals at {trained} Hz, and these are at {rate_hz:.3g} Hz."
        for name, title in PARAMETER_NAMES.items():
            own, given = self.parameters.get(name), other.parameters.get(name)
            if own != given:
                return (
                    f"The parameters differ: {title} is {_said(own)} in the model, and {_said(given)} here."
                )
        return ""


def _said(value: Any) -> str:
    return "on" if value is True else "off" if value is None or value is False else str(value)
