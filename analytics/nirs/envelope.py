"""The envelopes of a signal: not-a-knot cubic splines through its extrema, mirrored at both ends."""

import numpy as np
from numba import uintp

from analytics.nirs.simd import LANES, WORD_BITS, greater_bits, hot_kernel, lowest_bit, store_cubic

PADDING = WORD_BITS + LANES  # how far past a signal's end the vector steps may reach
MIRRORED = 4  # two maxima and two minima
SCRATCH_ROWS = 6

# A row of the spline's equations after elimination, not yet divided by its first entry, so that no row
# waits for the division before it: (a minor of the matrix, the coupling inward, the right side).
Row = tuple[float, float, float]

# Indices pass through `uintp` in the hot loops: a signed index costs a test for counting from the end.


@hot_kernel
def find_extrema(signal: np.ndarray, length: int, extrema: np.ndarray) -> int:
    """Writes the positions of maxima and minima, which alternate, and returns their number."""
    count = 0
    rose_before = 1 if signal[1] > signal[0] else 0
    for start in range(0, length - 1, WORD_BITS):
        steps = length - 1 - start
        inside = -1 if steps >= WORD_BITS else (1 << steps) - 1
        rises = greater_bits(signal, start + 1, signal, start)
        if ~(rises | greater_bits(signal, start, signal, start + 1)) & inside:
            return _find_extrema_among_plateaus(signal, length, extrema)
        turns = (rises ^ (rises << 1 | rose_before)) & inside
        rose_before = rises >> (WORD_BITS - 1) & 1
        while turns:
            extrema[uintp(count)] = start + lowest_bit(turns)
            count += 1
            turns &= turns - 1
    return count


@hot_kernel
def _find_extrema_among_plateaus(signal: np.ndarray, length: int, extrema: np.ndarray) -> int:
    """A flat top or bottom counts once, at its middle."""
    count, direction, arrived = 0, 0.0, 0
    for index in range(length - 1):
        step = np.sign(signal[index + 1] - signal[index])
        if step != 0:
            if step == -direction:
                extrema[count] = (arrived + index + 1) // 2
                count += 1
            direction, arrived = step, index + 1
    return count


@hot_kernel
def draw_envelope(
    signal: np.ndarray,
    length: int,
    extrema: np.ndarray,
    count: int,
    parity: int,
    scratch: np.ndarray,
    envelope: np.ndarray,
) -> None:
    """The spline through every second extremum, from the first (parity 0) or the second (parity 1)."""
    x, y = scratch[0], scratch[1]
    knots = _mirror(signal, 0, extrema, count, parity, x, y, 0)
    if knots == 2:
        x[0], x[1], y[0], y[1] = x[1], x[0], y[1], y[0]
    for index in range(parity, count, 2):
        position = extrema[uintp(index)]
        x[uintp(knots)], y[uintp(knots)] = position, signal[uintp(position)]
        knots += 1
    knots = _mirror(signal, length - 1, extrema, count, (count - 1 - parity) % 2, x, y, knots)
    _draw_spline(scratch, knots, length, envelope)


@hot_kernel
def _mirror(
    signal: np.ndarray,
    end: int,
    extrema: np.ndarray,
    count: int,
    parity: int,
    x: np.ndarray,
    y: np.ndarray,
    knots: int,
) -> int:
    """Appends the knots beyond one end, nearest first, by the rule of Rilling, Flandrin and Goncalves (2003).

    Extrema are ranked from that end, and those whose rank has this parity belong to the envelope.
    """
    outermost, inward = (0, 1) if end == 0 else (count - 1, -1)
    first, second = extrema[outermost], extrema[outermost + inward]
    if (signal[end] - signal[second]) * (signal[first] - signal[second]) <= 0:
        axis, nearest = end, -1  # the end overshoots, so it is an extremum itself
    else:
        axis, nearest = first, 1
        shorter_reach = extrema[outermost + inward * (min(MIRRORED, count - 1) - 1)]
        if (2 * axis - shorter_reach - end) * inward > 0:
            axis, nearest = end, 0  # the images would stop short of the end
    for rank in range(nearest, min(nearest + MIRRORED, count)):
        if rank % 2 == parity:
            position = end if rank < 0 else extrema[outermost + inward * rank]
            x[knots], y[knots] = 2 * axis - position, signal[position]
            knots += 1
    return knots


@hot_kernel
def _draw_spline(scratch: np.ndarray, knots: int, length: int, envelope: np.ndarray) -> None:
    x, y, width, slope, cubic, bend = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4], scratch[5]
    for i in range(knots - 1):
        width[i] = x[i + 1] - x[i]
        slope[i] = (y[i + 1] - y[i]) / width[i]
    _solve_bends(width, slope, knots, cubic, bend)
    for i in range(knots - 1):
        cubic[i] = (bend[i + 1] - bend[i]) / width[i]
        slope[i] -= width[i] * (2 * bend[i] + bend[i + 1])
    # Each piece is drawn in whole vectors, and the next one paints over what it spills.
    start = 0
    for i in range(knots - 1):
        stop = min(max(int(x[i + 1]), 0), length)
        offset = start - x[i]
        c0, c1, c2, c3 = y[i], slope[i], 3 * bend[i], cubic[i]
        store_cubic(envelope, start, offset, c0, c1, c2, c3)
        while start + LANES < stop:
            start += LANES
            offset += LANES
            store_cubic(envelope, start, offset, c0, c1, c2, c3)
        start = stop
    if start < length:
        envelope[start] = y[knots - 1]


@hot_kernel
def _solve_bends(
    width: np.ndarray, slope: np.ndarray, knots: int, inward: np.ndarray, bend: np.ndarray
) -> None:
    """A sixth of the spline's second derivative at each knot.

    This is Thomas's algorithm, run from both ends at once so that the processor has two chains to work on.
    It leaves each row as `bend[i] -= inward[i] * (the bend next to it, towards the middle)`.
    """
    if knots == 3:
        bend[0] = bend[1] = bend[2] = (slope[1] - slope[0]) / (3 * (width[0] + width[1]))
        return
    last = knots - 2
    left = _not_a_knot_row(width[0], width[1], slope[1] - slope[0])
    right = _not_a_knot_row(width[last], width[last - 1], slope[last] - slope[last - 1])
    low, high = 1, last
    while True:
        inward[uintp(low)], bend[uintp(low)] = _divided(left)
        inward[uintp(high)], bend[uintp(high)] = _divided(right)
        if high - low < 3:
            break
        if low % 16 == 0:  # before the minors overflow
            left, right = (1.0, inward[low], bend[low]), (1.0, inward[high], bend[high])
        low, high = low + 1, high - 1
        left = _next_row(left, width[uintp(low - 1)], width[uintp(low)], _change(slope, low))
        right = _next_row(right, width[uintp(high)], width[uintp(high - 1)], _change(slope, high))
    if high - low == 2:
        left = _next_row(left, width[low], width[low + 1], _change(slope, low + 1))
        inward[low + 1], bend[low + 1] = _divided(left)
    middle = high - 1
    bend[middle] = (bend[middle] - inward[middle] * bend[high]) / (1 - inward[middle] * inward[high])
    on_left, on_right = bend[low] - (inward[low] * bend[middle] if low < middle else 0.0), bend[middle]
    for step in range(low):
        i, j = uintp(low - step), uintp(high + step)
        bend[i] = on_left
        on_right = bend[j] = bend[j] - inward[j] * on_right
        on_left = bend[uintp(low - step - 1)] - inward[uintp(low - step - 1)] * on_left
    bend[0] = bend[1] + width[0] / width[1] * (bend[1] - bend[2])
    bend[last + 1] = bend[last] + width[last] / width[last - 1] * (bend[last] - bend[last - 1])


@hot_kernel
def _not_a_knot_row(outer: float, inner: float, change: float) -> Row:
    """The two outer pieces are one cubic, which removes the outermost unknown."""
    return (outer + inner) * (2 + outer / inner), inner - outer * outer / inner, change


@hot_kernel
def _next_row(row: Row, outer: float, inner: float, change: float) -> Row:
    minor, coupling, right_side = row
    return 2 * (outer + inner) * minor - outer * coupling, inner * minor, change * minor - outer * right_side


@hot_kernel
def _divided(row: Row) -> tuple[float, float]:
    inverse = 1 / row[0]
    return row[1] * inverse, row[2] * inverse


@hot_kernel
def _change(slope: np.ndarray, knot: int) -> float:
    return slope[uintp(knot)] - slope[uintp(knot - 1)]
