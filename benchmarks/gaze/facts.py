"""Compares what the readers give with the values in a data folder's facts.json."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from analytics.formats import read_all_gaze
from analytics.formats.gaze.columns import joined
from analytics.gaze.recording import Blinks, Fixations, GazeRecording, Saccades, Samples

# Facts about a file's layout, which a recording does not keep.
LAYOUT = {
    *("encoding", "decimal", "preamble_lines", "header_row", "starts_with_bom", "note", "rows", "blocks"),
    *("htarget_declared", "samples_outside_blocks", "default_csv_quoting_gives_right_row_count", "FPOGV_1"),
    *("fixation_count_confirmed_by", "sample_count_confirmed_by"),
}
ROUNDING = {
    "rate_hz_from_median_step": 0.051,
    "mean_valid_left_pupil_mm": 0.0001,
    "mean_next_saccade_amplitude": 0.0001,
    "span_s": 0.001,
    "last_time_s": 0.001,
}


def vendor_facts(data: Path) -> dict[Path, dict[str, Any]]:
    facts = json.loads((data / "facts.json").read_text())
    return {
        data / name: own for name, own in facts.items() if name.startswith(("vendor/", "ability/copco/FIX"))
    }


def differences(path: Path, facts: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The expected and the read value of each fact that differs. One that is not measured differs."""
    recordings = read_all_gaze(path)
    measured = _of_any(recordings) | _of_samples(recordings[0].samples)
    if recordings[0].format == "EyeLink ASC":
        measured |= _of_asc(recordings[0])
    return {
        name: (expected, measured.get(name, "not measured"))
        for name, expected in facts.items()
        if name not in LAYOUT
        and not _same(expected, measured.get(name, "not measured"), ROUNDING.get(name, 0))
    }


def _same(expected: Any, found: Any, tolerance: float) -> bool:
    if isinstance(expected, int | float) and isinstance(found, int | float):
        return math.isclose(expected, found, abs_tol=tolerance, rel_tol=1e-12)
    return bool(expected == found)


def _of_any(recordings: list[GazeRecording]) -> dict[str, Any]:
    first = recordings[0]
    fixations = joined(recording.fixations for recording in recordings) or Fixations.of()
    saccades, blinks = first.saccades or Saccades.of(), first.blinks or Blinks.of()
    amplitudes = saccades.amplitude_deg[np.isfinite(saccades.amplitude_deg)]
    last_ms = first.samples.t_ms[-1:] if len(first.samples) else fixations.end_ms[-1:]
    return {
        **dict.fromkeys(["fixations", "distinct_fixation_index", "distinct_valid_FPOGID"], len(fixations)),
        **dict.fromkeys(["blinks", "distinct_nonzero_BKID"], len(blinks)),
        **dict.fromkeys(["rate_hz", "rate_hz_from_median_step"], first.rate_hz),
        "sessions": len(recordings),
        "trials": len(first.trials),
        "event_rows": len(first.messages),
        "eye": " ".join(first.eyes),
        "events": _event_counts(first, "Fixation {}", "Saccade {}", "Blink {}"),
        "duration_sum_ms": fixations.duration_ms.sum(),
        "left_fixation_duration_sum_us": fixations.duration_ms[fixations.eye == "left"].sum() * 1000,
        "mean_next_saccade_amplitude": amplitudes.mean() if len(amplitudes) else None,
        "last_time_s": last_ms.sum() / 1000,
    }


def _of_samples(samples: Samples) -> dict[str, Any]:
    counts: dict[str, Any] = dict.fromkeys(["samples", "gaze_samples"], len(samples))
    if not len(samples):
        return counts
    gaze = next(iter(samples.eyes.values()))
    pupil = gaze.pupil[np.isfinite(gaze.pupil)]
    return counts | {
        **dict.fromkeys(
            ["left_valid_code_0_or_1", "confidence_at_least_0_6"], int(np.isfinite(gaze.x).sum())
        ),
        "mean_valid_left_pupil_mm": pupil.mean() if len(pupil) else None,
        "span_s": np.ptp(samples.t_ms) / 1000,
        "backward_time_steps": int((np.diff(samples.t_ms) < 0).sum()),
        "repeated_timestamps": int((np.diff(samples.t_ms) == 0).sum()),
    }


def _of_asc(recording: GazeRecording) -> dict[str, Any]:
    fixations, samples = recording.fixations or Fixations.of(), recording.samples
    # The reader moves the second of two samples that share a millisecond half a millisecond on.
    was_repeated = len(samples) and samples.t_ms[0] % 1 == 0 and (np.diff(samples.t_ms) == 0.5).mean() > 0.9
    written_ms = np.floor(samples.t_ms) if was_repeated else samples.t_ms
    return {
        "trialid_messages": sum(message.text.startswith("TRIALID") for message in recording.messages),
        "rate_hz": [recording.rate_hz],
        "eyes": [eye[0].upper() for eye in recording.eyes],
        "coordinates": sorted(
            {"GAZE" if u == "px" else u.upper() for u in (recording.unit, recording.event_unit)}
        ),
        "events": _event_counts(recording, "EFIX_{}", "ESACC_{}", "EBLINK_{}"),
        "fixation_duration_sum_ms": {
            eye[0].upper(): fixations.duration_ms[fixations.eye == eye].sum() for eye in set(fixations.eye)
        },
        "samples_missing_x": {eye[0].upper(): np.isnan(gaze.x).sum() for eye, gaze in samples.eyes.items()},
        "first_time_ms": written_ms[0] if len(samples) else None,
        "last_time_ms": written_ms[-1] if len(samples) else None,
        "repeated_timestamps": int((np.diff(written_ms) == 0).sum()),
    }


def _event_counts(recording: GazeRecording, *labels: str) -> dict[str, int]:
    tables = zip(labels, (recording.fixations, recording.saccades, recording.blinks), strict=True)
    return Counter(label.format(eye[0].upper()) for label, table in tables if table for eye in table.eye)
