"""The two public sets that people labelled: Lund 2013 (events) and Carr 2022 (lines)."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.errors import InputError

LUND_SCREEN_PX, LUND_SCREEN_M, LUND_DISTANCE_M = (1024, 768), (0.38, 0.30), 0.67
LUND_LABELS = np.array(["other", "fixation", "saccade", "other", "other", "blink", "other"])
CARR_CHARACTER_PX, CARR_LINE_PX, CARR_LEFT_PX, CARR_TOP_PX = 16, 64, 352, 122


@dataclass(frozen=True)
class CodedSamples:
    participant: str
    t_ms: NDArray[np.float64]
    x_deg: NDArray[np.float64]
    y_deg: NDArray[np.float64]
    coders: list[NDArray[np.str_]]


@dataclass(frozen=True)
class CodedTrial:
    name: str
    participant: str
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    duration_ms: NDArray[np.float64]
    line: NDArray[np.int64]  # from 0; -1 where the coders discarded the fixation
    word_boxes: NDArray[np.float64]


def lund_images(data: Path) -> list[CodedSamples]:
    folder = data / "events/lund2013/img"
    recordings = [_coded_samples(path) for path in sorted(folder.glob("*.csv*"))]
    if not recordings:
        raise InputError(f"No recordings in {folder}.")
    return recordings


def _coded_samples(path: Path) -> CodedSamples:
    table = pl.read_csv(path)
    position = table.select("x", "y").to_numpy().astype(float)
    position[(position == 0).all(axis=1)] = np.nan
    from_centre_m = (position / LUND_SCREEN_PX - 0.5) * LUND_SCREEN_M
    x_deg, y_deg = np.degrees(np.arctan(from_centre_m / LUND_DISTANCE_M)).T
    coders = [LUND_LABELS[table[name].to_numpy()] for name in ("label_RA", "label_MN")]
    return CodedSamples(path.name.split("_")[0], table["time_us"].to_numpy() / 1000, x_deg, y_deg, coders)


def carr_trials(data: Path) -> list[CodedTrial]:
    folder = data / "lines/carr2022"
    passages = json.loads((folder / "passages.json").read_text(encoding="utf-8"))
    return [
        CodedTrial(
            name=rows["trial"][0],
            participant=str(rows["participant"][0]),
            x=rows["x"].to_numpy().astype(float),
            y=rows["y"].to_numpy().astype(float),
            duration_ms=(rows["end"] - rows["start"]).to_numpy().astype(float),
            line=rows["line_gold"].to_numpy() - 1,
            word_boxes=_word_boxes(passages[rows["passage"][0]]["__TextBlock__"]["text"]),
        )
        for rows in pl.read_csv(folder / "fixations.csv.gz").partition_by("trial")
    ]


def _word_boxes(lines: list[str]) -> NDArray[np.float64]:
    """The passages were set in a fixed-width font. Each word takes half of the space on either side."""
    cells = [
        (word.start(), row, word.end() + 1, row + 1)
        for row, line in enumerate(lines)
        for word in re.finditer(r"\S+", line)
    ]
    return np.array(cells, float) * ([CARR_CHARACTER_PX, CARR_LINE_PX] * 2) + [CARR_LEFT_PX, CARR_TOP_PX] * 2
