"""Topics as spheres in three dimensions, placed so that similar texts lie in similar directions."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analytics.arrays import Floats

# Even identical texts stay apart, or a direction could not name one topic.
NEAREST_DEG, FARTHEST_DEG = 12, 120
ONE_BLOCK_RADIUS = 0.12
LARGEST_RADIUS = 0.7  # of the distance to the origin

_CHARACTERS_READ = 20_000
_FEATURES = 4096
_HASH_BITS = 20
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FIRST_CJK = 0x2E80
_ROUNDS = 40
_LEAST_SCALE = 0.2  # or chance overlaps between unrelated texts would count


def place_topics(texts: Sequence[str]) -> Floats:
    """(n, 3) centres on the unit sphere. A topic without text is like no other."""
    if not len(texts):
        return np.empty((0, 3))
    similarity = text_similarity(texts)
    # Related prose shares only a little of its wording, so likeness is judged against the course's own.
    nearest = np.median((similarity - np.eye(len(texts))).max(axis=1))
    similarity = np.minimum(similarity / np.clip(2 * nearest, _LEAST_SCALE, 1), 1)
    angles = np.radians(NEAREST_DEG + (FARTHEST_DEG - NEAREST_DEG) * (1 - similarity) ** 3)
    wanted = 2 * np.sin(angles / 2)
    weights = wanted**-2  # near neighbours matter most, since only they merge
    np.fill_diagonal(weights, 0)
    pushes = weights * wanted

    # Stress majorisation, kept on the sphere.
    centres = _first_guess(similarity)
    for _ in range(_ROUNDS if len(texts) > 1 else 0):
        apart = pushes / np.sqrt(np.maximum(2 - 2 * centres @ centres.T, 1e-9))
        pulled = (weights - apart) @ centres + apart.sum(axis=1, keepdims=True) * centres
        centres = unit(centres + unit(pulled))
    return centres


def text_similarity(texts: Sequence[str]) -> Floats:
    """(n, n) cosines, from 0 to 1, of TF-IDF weights on short runs of characters."""
    runs = [np.unique(_hashed_runs(text), return_counts=True) for text in texts]
    texts_with = np.bincount(np.concatenate([hashes for hashes, _ in runs]))
    vectors = np.zeros((len(texts), _FEATURES), np.float32)
    for vector, (hashes, counts) in zip(vectors, runs, strict=True):
        weights = np.sqrt(counts) * np.log((len(texts) + 1) / texts_with[hashes])
        # Runs that share a feature cancel out on average, as each has a sign of its own.
        vector[:] = np.bincount(
            hashes >> 1 & (_FEATURES - 1), np.where(hashes & 1, weights, -weights), _FEATURES
        )
    directions = unit(vectors)
    return np.clip(directions @ directions.T, 0, 1).astype(np.float64)


def sphere_radii(centres: ArrayLike, block_counts: ArrayLike) -> Floats:
    """A sphere's volume grows with its blocks, but it never holds the origin, where all rays begin."""
    reach = np.linalg.norm(np.reshape(centres, (-1, 3)), axis=1)
    return np.minimum(
        ONE_BLOCK_RADIUS * np.cbrt(np.asarray(block_counts, np.float64)), LARGEST_RADIUS * reach
    )


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; rows of zeros stay so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)


def _hashed_runs(text: str) -> NDArray[np.int64]:
    """Runs of four characters, and of two in scripts that pack a syllable or word into each."""
    folded = unicodedata.normalize("NFKC", text[:_CHARACTERS_READ]).casefold().split()
    codes = np.array([f" {' '.join(folded)} "]).view(np.uint32).astype(np.uint64)
    pairs = codes[:-1] * _MIX + codes[1:]
    runs = (
        pairs[:-2] * _MIX * _MIX + pairs[2:],
        pairs[(codes[:-1] >= _FIRST_CJK) & (codes[1:] >= _FIRST_CJK)],
    )
    return (np.concatenate(runs) * _MIX >> np.uint64(64 - _HASH_BITS)).astype(np.int64)


def _first_guess(similarity: Floats) -> Floats:
    """The three main directions of the similarities, by power iteration, shaken so that no two coincide."""
    scattered = np.random.default_rng(0).normal(size=(len(similarity), 3))
    if len(similarity) < 4:
        return unit(scattered)
    axes = scattered
    for _ in range(_ROUNDS):
        axes = similarity @ axes + 1e-3 * axes
        axes = np.linalg.qr(axes - axes.mean(axis=0)).Q
    return unit(unit(axes) + 0.1 * scattered)
