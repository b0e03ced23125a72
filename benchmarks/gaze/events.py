"""Event detection against the two coders of Lund 2013's picture viewing, beside REMoDNaV and pymovements.

Cohen's kappa is for one class against the rest, pooled over all samples and averaged over the coders.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import cohen_kappa_score

from analytics.gaze import label_samples
from benchmarks.gaze.comparing import run_peer, timed
from benchmarks.gaze.datasets import CodedSamples, lund_images

CLASSES = ("fixation", "saccade")


def measure(data: Path) -> dict[str, Any]:
    recordings = lund_images(data)
    ours, seconds = timed(lambda: _label(recordings, "adaptive"))
    items = [
        {"x": r.x_deg, "y": r.y_deg, "rate_hz": round(1000 / float(np.median(np.diff(r.t_ms))))}
        for r in recordings
    ]
    peers = {name: run_peer(name, items) for name in ("remodnav", "pymovements")}
    peer_seconds = {name: sum(result["seconds"] for result in results) for name, results in peers.items()}
    others = {name: _label(recordings, name) for name in ("ivt", "idt")}
    others |= {name: [np.array(result["labels"]) for result in results] for name, results in peers.items()}
    first, second = (np.concatenate([r.coders[n] for r in recordings]) for n in (0, 1))
    by_participant = {}
    for code in sorted({r.participant for r in recordings}):
        own = [n for n, r in enumerate(recordings) if r.participant == code]
        by_participant[code] = kappas([ours[n] for n in own], [recordings[n] for n in own])
    return {
        **{f"{name}_kappa": value for name, value in kappas(ours, recordings).items()},
        **{f"{name}_kappa": kappas(labels, recordings) for name, labels in others.items()},
        "between_coders_kappa": {
            name: round(cohen_kappa_score(first == name, second == name), 3) for name in CLASSES
        },
        "kappa_by_participant": by_participant,
        "detection_seconds": round(seconds, 4),
        **{f"detection_{name}_seconds": round(value, 4) for name, value in peer_seconds.items()},
        "detection_speedup": round(peer_seconds["remodnav"] / seconds, 1),
        "detection_pymovements_speedup": round(peer_seconds["pymovements"] / seconds, 1),
    }


def kappas(labels: Sequence[NDArray[np.str_]], recordings: Sequence[CodedSamples]) -> dict[str, float]:
    found = np.concatenate(labels)
    coders = [np.concatenate([r.coders[n] for r in recordings]) for n in (0, 1)]
    return {
        name: round(float(np.mean([cohen_kappa_score(found == name, coder == name) for coder in coders])), 3)
        for name in CLASSES
    }


def _label(recordings: Sequence[CodedSamples], detector: str) -> list[NDArray[np.str_]]:
    return [label_samples(r.t_ms, r.x_deg, r.y_deg, detector) for r in recordings]
