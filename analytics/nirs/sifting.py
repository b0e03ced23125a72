"""Empirical mode decomposition and its ensemble form, as kernels that allocate nothing while they sift."""

import numpy as np

from analytics.jit import kernel
from analytics.nirs.envelope import PADDING, SCRATCH_ROWS, draw_envelope, find_extrema

MAX_SIFTINGS = 5000
MIN_EXTREMA = 3
# Rilling's rule: the envelopes' mean may pass 5% of their amplitude on 5% of the samples, and 50% nowhere.
SMALL_MEAN, TOLERATED_SHARE, LARGE_MEAN = 0.05, 0.05, 0.5

Workspace = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@kernel
def _workspace(length: int) -> Workspace:
    size = length + PADDING
    return np.zeros(size), np.zeros(size, np.int32), np.zeros((2, size)), np.zeros((SCRATCH_ROWS, size))


@kernel
def _sift(length: int, workspace: Workspace) -> bool:
    """Turns the workspace's signal into its first mode, or into zeros (and False) if it has none."""
    signal, extrema, envelopes, scratch = workspace
    one, other = envelopes[0], envelopes[1]
    for sifting in range(MAX_SIFTINGS):
        count = find_extrema(signal, length, extrema)
        if count < MIN_EXTREMA:
            if sifting == 0:
                signal[:] = 0.0
            return sifting > 0
        draw_envelope(signal, length, extrema, count, 0, scratch, one)
        draw_envelope(signal, length, extrema, count, 1, scratch, other)
        if _is_balanced(one, other, length) and abs(_zero_crossings(signal, length) - count) <= 1:
            break
        for i in range(length):
            signal[i] -= 0.5 * (one[i] + other[i])
    return True


@kernel
def _is_balanced(one: np.ndarray, other: np.ndarray, length: int) -> bool:
    off, far_off = 0, 0
    for i in range(length):
        mean, amplitude = abs(one[i] + other[i]), abs(one[i] - other[i])
        off += mean > SMALL_MEAN * amplitude
        far_off += mean > LARGE_MEAN * amplitude
    return far_off == 0 and off / length <= TOLERATED_SHARE


@kernel
def _zero_crossings(signal: np.ndarray, length: int) -> int:
    """A run of exact zeros counts once."""
    count = 1 if signal[0] == 0 else 0
    for i in range(length - 1):
        count += (signal[i] * signal[i + 1] < 0) | ((signal[i + 1] == 0) & (signal[i] != 0))
    return count


@kernel
def noise_modes(noise: np.ndarray, n_modes: int) -> np.ndarray:
    """(modes, realisations, samples). A realisation that runs out of modes gives its residue, then zeros."""
    realisations, length = noise.shape
    workspace = _workspace(length)
    signal = workspace[0]
    modes = np.zeros((n_modes, realisations, length))
    for realisation in range(realisations):
        residue = noise[realisation].copy()
        for mode in range(n_modes):
            signal[:length] = residue
            if not _sift(length, workspace):
                modes[mode, realisation] = residue
                break
            modes[mode, realisation] = signal[:length]
            residue -= signal[:length]
    return modes


@kernel
def mean_of_local_means(residue: np.ndarray, noise: np.ndarray, noise_scale: float) -> np.ndarray:
    """The mean over realisations of `residue + noise_scale * noise` less its first mode."""
    realisations, length = noise.shape
    workspace = _workspace(length)
    signal = workspace[0]
    total = np.zeros(length)
    for realisation in range(realisations):
        for i in range(length):
            signal[i] = residue[i] + noise_scale * noise[realisation, i]
            total[i] += signal[i]
        _sift(length, workspace)
        for i in range(length):
            total[i] -= signal[i]
    return total / realisations


@kernel
def has_mode(residue: np.ndarray) -> bool:
    signal, extrema, _, _ = _workspace(residue.size)
    signal[: residue.size] = residue
    return find_extrema(signal, residue.size, extrema) >= MIN_EXTREMA
