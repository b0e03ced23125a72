"""Symbolic aggregate approximation (Lin et al. 2003), and the paper's statistics of its symbols."""

from functools import cache
from statistics import NormalDist
from string import ascii_uppercase

import numpy as np

from analytics.errors import InputError
from analytics.jit import kernel

WINDOW = 3
MOMENTS = 5


def sax(signals: np.ndarray, segments: int, symbols: int) -> np.ndarray:
    """(..., samples) to (..., segments) of symbols from 1: z-scores, segment means, equally likely bins."""
    samples = signals.shape[-1]
    if segments < WINDOW or samples % segments or not 2 <= symbols <= len(ascii_uppercase):
        raise InputError(f"SAX needs 2 to 26 symbols, and {WINDOW} or more segments that divide {samples}.")
    rows = np.ascontiguousarray(signals, float).reshape(-1, samples)
    return _symbols(rows, segments, _breakpoints(symbols)).reshape(*signals.shape[:-1], segments)


def sax_string(word: np.ndarray) -> str:
    return "".join(ascii_uppercase[symbol - 1] for symbol in word)


def window_statistics(words: np.ndarray) -> np.ndarray:
    """(..., segments) to (..., 5): mean, variance, SD, skewness and kurtosis after window shifting.

    Window shifting lays every run of three symbols end to end. Variance has n - 1; kurtosis is 3 for a
    normal distribution; a constant word has no shape, and gets 0 for both.
    """
    rows = np.ascontiguousarray(words, np.uint8).reshape(-1, words.shape[-1])
    return _moments(rows).reshape(*words.shape[:-1], MOMENTS)


@cache
def _breakpoints(symbols: int) -> np.ndarray:
    return np.array([NormalDist().inv_cdf(edge / symbols) for edge in range(1, symbols)])


@kernel
def _symbols(signals: np.ndarray, segments: int, breakpoints: np.ndarray) -> np.ndarray:
    width = signals.shape[1] // segments
    words = np.ones((len(signals), segments), np.uint8)
    means = np.empty(segments)
    for row in range(len(signals)):
        signal, word = signals[row], words[row]
        centre, spread = signal.mean(), signal.std() * np.sqrt(signal.size / (signal.size - 1))
        means[:] = 0.0
        if signal.max() > signal.min():
            for offset in range(width):
                for segment in range(segments):
                    means[segment] += signal[segment * width + offset] - centre
            means /= width * spread
        for edge in breakpoints:
            for segment in range(segments):
                word[segment] += means[segment] >= edge
    return words


@kernel
def _moments(words: np.ndarray) -> np.ndarray:
    """The shifted sequence is never built: each symbol counts once for every window that holds it."""
    length = words.shape[1]
    result = np.zeros((len(words), MOMENTS))
    for row in range(len(words)):
        counts = np.zeros(words[row].max() + 1, np.int64)
        for place in range(length):
            counts[words[row, place]] += min(place + 1, length - place, WINDOW, length - WINDOW + 1)
        total = counts.sum()
        mean = (counts * np.arange(counts.size)).sum() / total
        second = third = fourth = 0.0
        for symbol in range(counts.size):
            weight, deviation = counts[symbol] / total, symbol - mean
            second += weight * deviation**2
            third += weight * deviation**3
            fourth += weight * deviation**4
        result[row, 0] = mean
        if second > 0:
            variance = second * total / (total - 1)
            result[row, 1:] = variance, np.sqrt(variance), third / second**1.5, fourth / second**2
    return result
