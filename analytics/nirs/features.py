"""From a stretched trial to features, for every SAX setting at once, so that it is decomposed only once."""

import numpy as np

from analytics.nirs.concentration import CHROMOPHORES
from analytics.nirs.decomposition import decompose
from analytics.nirs.settings import IMFS, SEGMENTS, STATISTICS, SYMBOLS, View

FEATURES_VERSION = 1  # raise it when the numbers change, so that stored features are not reused
BASELINE_SHARE = 1 / 15

# One channel in one trial. The trend is the mean, less that of the trial's start, and the slope.
FEATURES = np.dtype(
    [
        ("sax", "<f4", (len(CHROMOPHORES), len(IMFS), len(SEGMENTS), len(SYMBOLS), len(STATISTICS))),
        ("trend", "<f4", (len(CHROMOPHORES), 2)),
    ]
)


def trial_features(stretched: np.ndarray, method: str = "iceemdan", seed: int = 0) -> np.ndarray:
    """(..., chromophores, samples) to (...) of FEATURES."""
    from analytics.nirs.sax import sax, window_statistics

    features = np.zeros(stretched.shape[:-2], FEATURES)
    imfs = decompose(stretched, method, len(IMFS), seed)[..., :-1, :]
    for row, segments in enumerate(SEGMENTS):
        for column, symbols in enumerate(SYMBOLS):
            features["sax"][..., row, column, :] = window_statistics(sax(imfs, segments, symbols))
    samples = stretched.shape[-1]
    position = np.linspace(-0.5, 0.5, samples)
    start = stretched[..., : round(samples * BASELINE_SHARE)].mean(axis=-1)
    features["trend"][..., 0] = stretched.mean(axis=-1) - start
    features["trend"][..., 1] = (stretched * position).sum(axis=-1) / (position**2).sum()
    return features


def statistics_in(features: np.ndarray, view: View) -> np.ndarray:
    """(...) of FEATURES to (..., statistics)."""
    place = CHROMOPHORES.index(view.chromophore), IMFS.index(view.imf)
    return features["sax"][..., *place, SEGMENTS.index(view.segments), SYMBOLS.index(view.symbols), :]
