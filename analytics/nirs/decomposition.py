"""Splitting signals into intrinsic mode functions (IMFs), fastest oscillation first."""

from functools import lru_cache
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import as_floats
from analytics.errors import InputError

METHODS = {
    "iceemdan": "ICEEMDAN",
    "emd": "EMD (PyEMD)",
    "eemd": "EEMD (PyEMD)",
    "ceemdan": "CEEMDAN (PyEMD)",
}
NOISE_LEVEL = 0.2
REALISATIONS = 100
MIN_SAMPLES = 5  # the fewest that can hold three extrema


def iceemdan(
    signals: ArrayLike,
    n_imfs: int = 5,
    noise: ArrayLike | None = None,
    *,
    noise_level: float = NOISE_LEVEL,
    realisations: int = REALISATIONS,
    seed: int = 0,
) -> np.ndarray:
    """Improved complete ensemble EMD with adaptive noise (Colominas, Schlotthauer and Torres 2014).

    Takes (..., samples) to (..., n_imfs + 1, samples), residue last. `noise` is (realisations, samples) of
    white noise, by default drawn from `seed`. All signals share it, so a signal's result does not depend on
    its company. Once a residue has fewer than three extrema, the remaining IMFs are zero.
    """
    from analytics.nirs.sifting import has_mode, mean_of_local_means

    signals = _checked(signals, n_imfs)
    length = signals.shape[-1]
    if noise is None:
        modes = _seeded_noise_modes(seed, realisations, length, n_imfs)
    else:
        noise = as_floats("noise", noise)
        if noise.ndim != 2 or noise.shape[1] != length or not len(noise):
            raise InputError(f"The noise must have the shape (realisations, {length}), not {noise.shape}.")
        if not np.isfinite(noise).all():
            raise InputError("The noise has missing or infinite values.")
        modes = _scaled_noise_modes(noise, n_imfs)
    result = np.zeros((*signals.shape[:-1], n_imfs + 1, length))
    for signal, imfs in zip(signals.reshape(-1, length), result.reshape(-1, n_imfs + 1, length), strict=True):
        if np.ptp(signal) > 0:
            residue = (signal - signal.mean()) / np.ptp(signal)  # any unit and offset keep their precision
            for order in range(n_imfs):
                if order and not has_mode(residue):
                    break
                smoother = mean_of_local_means(residue, modes[order], noise_level * residue.std(ddof=1))
                imfs[order] = (residue - smoother) * np.ptp(signal)
                residue = smoother
        imfs[-1] = signal - imfs.sum(axis=0)
    return result


def decompose(signals: ArrayLike, method: str = "iceemdan", n_imfs: int = 5, seed: int = 0) -> np.ndarray:
    """Like `iceemdan`, by any of METHODS at the same noise level and number of realisations."""
    if method not in METHODS:
        raise InputError(f"The decomposition must be one of {', '.join(METHODS)}.")
    if method == "iceemdan":
        return iceemdan(signals, n_imfs, seed=seed)
    return np.apply_along_axis(_with_pyemd, -1, _checked(signals, n_imfs), method, n_imfs, seed)


def _with_pyemd(signal: np.ndarray, method: str, n_imfs: int, seed: int) -> np.ndarray:
    from PyEMD import CEEMDAN, EEMD, EMD

    imfs = np.zeros((n_imfs + 1, signal.size))
    if np.ptp(signal) > 0:
        standard = signal / signal.std()  # PyEMD's thresholds are absolute
        if method == "emd":
            emd = EMD()
            emd.emd(standard, max_imf=n_imfs)
            found = emd.get_imfs_and_residue()[0]
        elif method == "eemd":
            width = NOISE_LEVEL / np.ptp(standard)  # PyEMD scales this noise by the range, not the SD
            eemd = EEMD(REALISATIONS, width, parallel=False, separate_trends=True)
            eemd.noise_seed(seed)
            found = eemd.eemd(standard, max_imf=n_imfs)[:-1]
        else:
            ceemdan = CEEMDAN(REALISATIONS, NOISE_LEVEL, parallel=False)
            ceemdan.noise_seed(seed)
            found = ceemdan.ceemdan(standard, max_imf=n_imfs)[:-1]
        imfs[: min(len(found), n_imfs)] = found[:n_imfs] * signal.std()
    imfs[-1] = signal - imfs.sum(axis=0)
    return imfs


def _checked(signals: ArrayLike, n_imfs: int) -> np.ndarray:
    values = as_floats("signals", signals)
    if not (isinstance(n_imfs, Integral) and n_imfs >= 1):
        raise InputError("Ask for a whole number of IMFs, and at least one IMF.")
    if not values.ndim or values.shape[-1] < MIN_SAMPLES:
        raise InputError(
            f"A signal needs at least {MIN_SAMPLES} samples on the last axis. The shape is {values.shape}."
        )
    if not np.isfinite(values).all():
        raise InputError("A signal with missing or infinite values cannot be decomposed.")
    return values


@lru_cache(maxsize=2)
def _seeded_noise_modes(seed: int, realisations: int, length: int, n_imfs: int) -> np.ndarray:
    if realisations < 1:
        raise InputError("Ask for at least one realisation of noise.")
    return _scaled_noise_modes(np.random.default_rng(seed).normal(size=(realisations, length)), n_imfs)


def _scaled_noise_modes(noise: np.ndarray, n_imfs: int) -> np.ndarray:
    """Only the first mode is brought to unit SD, so the noise weakens at each later stage."""
    from analytics.nirs.sifting import noise_modes

    modes = noise_modes(noise, n_imfs)
    spread = modes[0].std(axis=1, ddof=1, keepdims=True)
    modes[0] /= np.where(spread > 0, spread, 1.0)
    return modes
