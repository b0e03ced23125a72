"""The pointer paper's interest matrix, and its merging into areas of interest."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analytics.arrays import Floats, Mask
from analytics.jit import kernel
from analytics.pointer.topics import unit
from analytics.visit.wire import Rows

MERGE_WITHIN_DEG = 45
_MERGE_COSINE = np.cos(np.radians(MERGE_WITHIN_DEG)) - 1e-12


class Area(NamedTuple):
    direction: tuple[float, float, float]
    weight: float  # the paper's: each merge takes the mean of two
    total_s: float  # all the focus time that went into it
    topic: int  # may be a topic that the student has not read


def interest_matrix(centres: ArrayLike, block_topics: ArrayLike, focus_s: ArrayLike) -> Floats:
    """(n, 4): x, y, z, w for each block that held the reader's focus. The topic -1 means none."""
    topics, weights = np.asarray(block_topics, np.int64), np.asarray(focus_s, np.float64)
    read = (weights > 0) & (topics >= 0)
    return np.column_stack([unit(np.reshape(centres, (-1, 3)))[topics[read]], weights[read]])


def merge_interests(matrix: ArrayLike, centres: ArrayLike, radii: ArrayLike) -> list[Area]:
    """Areas of interest, the one with the most time first."""
    rows, spheres = (
        np.asarray(matrix, np.float64).reshape(-1, 4),
        np.asarray(centres, np.float64).reshape(-1, 3),
    )
    rows = rows[rows[:, 3] > 0]
    if not len(rows) or not len(spheres):
        return []
    sines = np.asarray(radii, np.float64) / np.maximum(np.linalg.norm(spheres, axis=1), 1e-30)
    edge_cosines = np.sqrt(np.maximum(1 - sines**2, 0)) - 1e-12
    rows = rows[np.argsort(rows[:, 3], kind="stable")]
    rows = np.vstack([rows, np.zeros_like(rows)])  # room for the merged ones
    directions, weights, totals = unit(rows[:, :3]), rows[:, 3].copy(), rows[:, 3].copy()
    alive, topics = weights > 0, np.full(len(rows), -1)
    _merge(directions, weights, totals, alive, topics, unit(spheres), edge_cosines)
    merged = (values[alive].tolist() for values in (directions, weights, totals, topics))
    areas = [
        Area((x, y, z), weight, total_s, topic)
        for (x, y, z), weight, total_s, topic in zip(*merged, strict=True)
    ]
    return sorted(areas, key=lambda area: -area.total_s)


@kernel
def _sphere_met(directions: Floats, row: int, axes: Floats, edge_cosines: Floats) -> int:
    """Of the spheres that this forward ray meets, the one at the smallest angle; or -1."""
    found, best = -1, -2.0
    for topic in range(len(axes)):
        cosine = _dot(directions, row, axes, topic)
        if cosine > best and cosine >= edge_cosines[topic]:
            found, best = topic, cosine
    return found


@kernel
def _dot(first: Floats, row: int, second: Floats, other: int) -> float:
    return (
        first[row, 0] * second[other, 0] + first[row, 1] * second[other, 1] + first[row, 2] * second[other, 2]
    )


@kernel
def _merge(
    directions: Floats,
    weights: Floats,
    totals: Floats,
    alive: Mask,
    topics: Rows,
    axes: Floats,
    edges: Floats,
) -> None:
    """In place. The first half has the rows, lightest first, and the second gets the merged ones.

    `lighter` links the rows from the heaviest down. Each row walks that list once, pairing only with lower
    numbers, and a heap holds every row's next pair. So the heaviest untried pair is found without a search.
    """
    head = len(alive)
    count = head // 2
    lighter, heavier = np.arange(-1, head), np.arange(1, head + 2)
    lighter[head], heavier[count - 1] = count - 1, head
    pairs = [(0.0, 0, 0)][:0]  # empty, with a type that Numba can tell

    def offer(row: int, partner: int) -> None:
        while partner >= 0:
            if (
                alive[partner]
                and partner < row
                and _dot(directions, row, directions, partner) >= _MERGE_COSINE
            ):
                heapq.heappush(pairs, (-weights[row] - weights[partner], row, partner))
                return
            partner = lighter[partner]

    for row in range(count):
        offer(row, lighter[row])
    while pairs:
        _, row, partner = heapq.heappop(pairs)
        if not alive[row]:
            continue
        new, topic = count, -1
        if alive[partner]:
            # By total time: by the mean weight, each brief glance would drag a large area along with it.
            for axis in range(3):
                directions[new, axis] = totals[row] * directions[row, axis]
                directions[new, axis] += totals[partner] * directions[partner, axis]
            length = np.sqrt(_dot(directions, new, directions, new))
            for axis in range(3):
                directions[new, axis] /= length
            topic = _sphere_met(directions, new, axes, edges)
        if topic < 0:
            offer(row, lighter[partner])
            continue

        count += 1
        alive[new], topics[new] = True, topic
        weights[new], totals[new] = (weights[row] + weights[partner]) / 2, totals[row] + totals[partner]
        for old in (row, partner):
            alive[old] = False
            lighter[heavier[old]] = lighter[old]
            if lighter[old] >= 0:
                heavier[lighter[old]] = heavier[old]
        above = head
        while lighter[above] >= 0 and weights[lighter[above]] > weights[new]:
            above = lighter[above]
        lighter[new], heavier[new] = lighter[above], above
        if lighter[above] >= 0:
            heavier[lighter[above]] = new
        lighter[above] = new
        offer(new, lighter[head])

    any_angle = np.full(len(axes), -2.0)
    for row in range(count):
        if alive[row] and topics[row] < 0:
            topics[row] = _sphere_met(directions, row, axes, any_angle)
