"""How far each channel can be trusted."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analytics.nirs.cleaning import bridge_gaps
from analytics.nirs.concentration import optical_density
from analytics.nirs.recording import NirsRecording

PULSE_BAND_HZ, TRANSITION_HZ = (0.7, 1.5), 0.3
MIN_PULSE_RECORD_S = 5.0
MIN_COUPLING = 0.5
MAX_SPOILED_SHARE = 0.05
SHORT_CHANNEL_MM = 15.0
MIN_CLIPPED_SAMPLES = 3


@dataclass(frozen=True)
class ChannelQuality:
    pair: str
    distance_mm: float | None
    coupling: float | None  # None without light, or where the rate is too low to show a pulse
    saturated_share: float | None
    missing_share: float
    flat: bool

    @property
    def problems(self) -> list[str]:
        checks = {
            "flat": self.flat,
            "poor scalp coupling": self.coupling is not None and self.coupling < MIN_COUPLING,
            "saturated": (self.saturated_share or 0) > MAX_SPOILED_SHARE,
            "missing samples": self.missing_share > MAX_SPOILED_SHARE,
        }
        return [problem for problem, found in checks.items() if found]

    @property
    def is_short(self) -> bool:
        """Short channels see the scalp, not the cortex."""
        return self.distance_mm is not None and self.distance_mm < SHORT_CHANNEL_MM


def channel_quality(recording: NirsRecording) -> list[ChannelQuality]:
    coupling, saturated = scalp_coupling(recording), _saturated_share(recording)
    missing = (~np.isfinite(recording.values)).any(axis=1).mean(axis=1)
    flat = (np.ptp(bridge_gaps(recording.values), axis=-1) == 0).any(axis=1)
    return [
        ChannelQuality(
            pair,
            _known(recording.distance_mm[index]),
            _known(coupling[index]),
            _known(saturated[index]),
            float(missing[index]),
            bool(flat[index]),
        )
        for index, pair in enumerate(recording.pairs)
    ]


def scalp_coupling(recording: NirsRecording) -> np.ndarray:
    """The lowest correlation between a pair's wavelengths in the pulse's band (Pollonini et al. 2014)."""
    from mne.filter import filter_data

    too_slow = recording.rate_hz <= 2 * (PULSE_BAND_HZ[1] + TRANSITION_HZ)
    if recording.wavelengths_nm is None or too_slow or recording.duration_s < MIN_PULSE_RECORD_S:
        return np.full(len(recording.pairs), np.nan)
    # MNE's own filter, so that the figures are those that researchers know from it.
    widths = {"l_trans_bandwidth": TRANSITION_HZ, "h_trans_bandwidth": TRANSITION_HZ}
    density = bridge_gaps(optical_density(recording))
    pulse = filter_data(density, recording.rate_hz, *PULSE_BAND_HZ, **widths, verbose="error")
    pulse -= pulse.mean(axis=-1, keepdims=True)
    pulse /= np.maximum(np.linalg.norm(pulse, axis=-1, keepdims=True), 1e-9)
    return np.min([np.vecdot(*two) for two in combinations(pulse.swapaxes(0, 1), 2)], axis=0)


def _saturated_share(recording: NirsRecording) -> np.ndarray:
    """By the device's own flags, or else by light that sticks at its highest value."""
    if recording.saturated is not None:
        return recording.saturated.mean(axis=1)
    if recording.measure != "intensity":
        return np.full(len(recording.pairs), np.nan)
    light = recording.values
    at_ceiling = (light == np.fmax.reduce(light, axis=-1, keepdims=True)) & (light > 0)
    at_ceiling &= at_ceiling.sum(axis=-1, keepdims=True) >= MIN_CLIPPED_SAMPLES
    return at_ceiling.any(axis=1).mean(axis=1)


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
