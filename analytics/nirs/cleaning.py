"""Motion correction and filtering. Both work along the last axis and leave missing samples missing."""

import numpy as np

from analytics.errors import InputError

FILTER_ORDER = 3


def bridge_gaps(series: np.ndarray) -> np.ndarray:
    """A copy with straight lines across missing samples, and zeros where a whole series is missing."""
    bridged = np.array(series, dtype=float, order="C")
    rows = bridged.reshape(-1, bridged.shape[-1])
    for index in np.flatnonzero(~np.isfinite(rows).all(axis=1)):
        known = np.flatnonzero(np.isfinite(rows[index]))
        rows[index] = np.interp(np.arange(rows.shape[1]), known, rows[index, known]) if known.size else 0.0
    return bridged


def correct_motion(series: np.ndarray, rate_hz: float) -> np.ndarray:
    """Temporal derivative distribution repair (Fishburn et al. 2019), which removes spikes and shifts."""
    import mne

    # MNE repairs each row by itself, but wants them named as haemoglobin, in pairs.
    rows = bridge_gaps(series).reshape(-1, series.shape[-1])
    padded = np.vstack([rows, rows[: len(rows) % 2]])
    kinds = ["hbo", "hbr"] * (len(padded) // 2)
    names = [f"S{index // 2 + 1}_D1 {kind}" for index, kind in enumerate(kinds)]
    with mne.use_log_level("error"):
        raw = mne.io.RawArray(padded, mne.create_info(names, rate_hz, kinds))
        repaired = mne.preprocessing.nirs.temporal_derivative_distribution_repair(raw).get_data(names)
    return np.where(np.isfinite(series), repaired[: len(rows)].reshape(series.shape), np.nan)


def band_pass(series: np.ndarray, rate_hz: float, low_hz: float | None, high_hz: float | None) -> np.ndarray:
    """A Butterworth filter, run both ways so that nothing shifts in time. Either edge may be left open."""
    from scipy.signal import butter, sosfiltfilt

    edges_hz = [edge for edge in (low_hz, high_hz) if edge]
    if not all(0 < edge < rate_hz / 2 for edge in edges_hz):
        raise InputError(f"Filter edges must lie between 0 and {rate_hz / 2:.3g} Hz, half the sampling rate.")
    if low_hz and high_hz and low_hz >= high_hz:
        raise InputError("The filter's low edge must be below its high edge.")
    kind = "bandpass" if low_hz and high_hz else "highpass" if low_hz else "lowpass"
    sections = butter(FILTER_ORDER, np.squeeze(edges_hz), kind, fs=rate_hz, output="sos")
    padding = min(series.shape[-1] - 1, round(3 * rate_hz / edges_hz[0]))
    filtered = sosfiltfilt(sections, bridge_gaps(series), padtype="even", padlen=padding)
    return np.where(np.isfinite(series), filtered, np.nan)
