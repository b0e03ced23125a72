"""Real recordings against the values that MNE gives for them, as listed in the data's facts.json."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.formats.nirs import describe_nirs, read_nirs
from analytics.nirs import NirsRecording, haemoglobin

TOLERANCE = 1e-3


def expectations(data: Path) -> dict[str, dict[str, Any]]:
    """The facts of each recording, with a mislabelled Homer file taking those of its SNIRF twin."""
    facts = json.loads((data / "facts.json").read_text())["files"]
    twins = {Path(name).stem: fact for name, fact in facts.items() if name.endswith(".snirf")}
    return {
        name: twins.get(Path(name).stem, fact) if name.startswith("homer3/") else fact
        for name, fact in facts.items()
        if not name.startswith("iceemdan") and (data / name).exists()
    }


def mismatches(path: Path, fact: dict[str, Any]) -> list[str]:
    is_empty = fact.get("stored") == "no usable data block"
    try:
        recording = read_nirs(path)
    except InputError as error:
        return [] if is_empty and "no recording" in str(error) else [str(error)]
    if "hb_uM" not in fact:  # MNE cannot read it
        samples = fact.get("samples") or (None if is_empty else fact["stored"]["shape"][0])
        return [] if recording.samples == samples else ["samples"]
    found = describe_nirs(recording)
    first = recording.values[0, 0, :3]
    checks = {
        "samples": found["samples"] == fact["samples"],
        "pairs": found["pairs"] == fact["pairs"],
        "rate": _close(found["rate_hz"], fact["sfreq"]),
        "distances": _close(found["distance_mm"], fact["distance_mm_min_max"]),
        "missing values": np.isnan(recording.values).sum() == fact["nan_values"],
        "first values": recording.measure == "haemoglobin" or _close(first, fact["first_series"]["first_3"]),
        "markers": _markers_match(recording, fact),
        "haemoglobin": haemoglobin_error(recording, fact) <= TOLERANCE,
    }
    return [name for name, passed in checks.items() if not passed]


def haemoglobin_error(recording: NirsRecording, fact: dict[str, Any]) -> float:
    """The largest relative error."""
    expected = dict(fact["hb_uM"])
    samples = expected.pop("at_samples")
    converted = haemoglobin(recording, ppf=6)
    ratios = np.array([converted[name][samples] / values for name, values in expected.items()])
    if any("names no unit" in note for note in recording.notes):  # MNE assumes molar, believable or not
        ratios /= np.median(ratios)
    return float(np.abs(ratios - 1).max())


def _markers_match(recording: NirsRecording, fact: dict[str, Any]) -> bool:
    start_s = fact.get("first_time_s", 0)  # the facts count a Homer file's onsets from its first sample
    expected = {name.removesuffix(".0"): onsets for name, onsets in fact["events"].items()}
    found: dict[str, list[float]] = {}
    for marker in recording.markers:
        found.setdefault(marker.name, []).append(marker.onset_s - start_s)
    if recording.saturated is not None:
        begins = np.diff(recording.saturated.astype(int), prepend=0) == 1
        found["BAD_SATURATED"] = sorted(recording.time_s[np.nonzero(begins)[1]])
    return found.keys() == expected.keys() and all(
        _close(found[name], expected[name], 1e-5) for name in found
    )


def _close(found: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    return np.shape(found) == np.shape(expected) and np.allclose(found, expected, tolerance, 0)
