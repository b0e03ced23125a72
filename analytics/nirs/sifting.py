"""Empirical mode decomposition and its ensemble form, as kernels that allocate nothing while they sift."""

import numpy as np
from numba import uintp

from analytics.jit import kernel
from analytics.nirs.envelope import PADDING, SCRATCH_ROWS, draw_envelope, find_extrema
from analytics.nirs.simd import LANES, hot_kernel

MAX_SIFTINGS = 5000
MIN_EXTREMA = 3
BLOCK_SAMPLES = 256
# Rilling's rule: the envelopes' mean may pass 5% of their amplitude on 5% of the samples, and 50% nowhere.
SMALL_MEAN, TOLERATED_SHARE, LARGE_MEAN = 0.05, 0.05, 0.5

SIGNAL, ONE_ENVELOPE, OTHER_ENVELOPE, SCRATCH = range(4)  # rows of the workspace
Workspace = tuple[np.ndarray, np.ndarray]


@kernel
def _workspace(length: int) -> Workspace:
    """Rows that start on a cache line, and room for the positions of extrema."""
    rows, size = SCRATCH + SCRATCH_ROWS, (length + PADDING) // LANES * LANES + LANES
    memory = np.zeros(rows * size + LANES)
    start = LANES - np.int64(memory.ctypes.data) // memory.itemsize % LANES
    return memory[start : start + rows * size].reshape(rows, size), np.zeros(size, np.int32)


@hot_kernel
def _sift(length: int, workspace: Workspace) -> bool:
    """Turns the workspace's signal into its first mode. Leaves it, and returns False, if it has none."""
    rows, extrema = workspace
    signal, one, other, scratch = rows[SIGNAL], rows[ONE_ENVELOPE], rows[OTHER_ENVELOPE], rows[SCRATCH:]
    for sifting in range(MAX_SIFTINGS):
        count = find_extrema(signal, length, extrema)
        if count < MIN_EXTREMA:
            return sifting > 0
        draw_envelope(signal, length, extrema, count, 0, scratch, one)
        draw_envelope(signal, length, extrema, count, 1, scratch, other)
        if _is_balanced(one, other, length) and abs(_zero_crossings(signal, length) - count) <= 1:
            break
        for i in range(length):
            signal[i] -= 0.5 * (one[i] + other[i])
    return True


@hot_kernel
def _is_balanced(one: np.ndarray, other: np.ndarray, length: int) -> bool:
    off = 0
    for start in range(0, length, BLOCK_SAMPLES):  # in blocks, to stop soon after the answer is known
        far_off = False
        for step in range(min(BLOCK_SAMPLES, length - start)):
            i = uintp(start + step)
            mean, amplitude = abs(one[i] + other[i]), abs(one[i] - other[i])
            off += mean > SMALL_MEAN * amplitude
            far_off |= mean > LARGE_MEAN * amplitude
        if far_off or off / length > TOLERATED_SHARE:
            return False
    return True


@hot_kernel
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
    signal = workspace[0][SIGNAL]
    modes = np.zeros((n_modes, realisations, length))
    for realisation in range(realisations):
        residue = noise[realisation].copy()
        for mode in range(n_modes):
            for i in range(length):
                signal[i] = residue[i]
            _sift(length, workspace)
            for i in range(length):
                modes[mode, realisation, i] = signal[i]
                residue[i] -= signal[i]
    return modes


@kernel
def mean_of_local_means(residue: np.ndarray, noise: np.ndarray, noise_scale: float) -> np.ndarray:
    """The mean over realisations of `residue + noise_scale * noise` less its first mode."""
    realisations, length = noise.shape
    workspace = _workspace(length)
    signal = workspace[0][SIGNAL]
    total = np.zeros(length)
    for realisation in range(realisations):
        for i in range(length):
            signal[i] = residue[i] + noise_scale * noise[realisation, i]
            total[i] += signal[i]
        if _sift(length, workspace):
            for i in range(length):
                total[i] -= signal[i]
    return total / realisations


@kernel
def has_mode(residue: np.ndarray) -> bool:
    rows, extrema = _workspace(residue.size)
    for i in range(residue.size):
        rows[SIGNAL, i] = residue[i]
    return find_extrema(rows[SIGNAL], residue.size, extrema) >= MIN_EXTREMA
