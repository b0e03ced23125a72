"""A simulated reading study, as an EyeLink would record it. For the demo and for tests, never as evidence."""

import re
import textwrap
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Mask
from analytics.gaze.parameters import Stimulus

PASSAGES = {
    "tides": (
        "Twice a day the sea climbs the beach and then draws back. The Moon pulls hardest on the water that "
        "is nearest to it and least on the water that is furthest away, so the ocean bulges on both sides of "
        "the Earth. As the planet turns, each coast passes through the two bulges in turn."
    ),
    "bread": (
        "Dough rises because yeast feeds on sugar and gives off a gas. Kneading joins the proteins of the "
        "flour into a stretchy net that traps this gas in thousands of small pockets. In the oven the "
        "pockets swell, the yeast dies, and the net sets firm around the holes in every slice."
    ),
    "maps": (
        "No flat map can show a round world without some distortion. A projection that preserves angles "
        "exaggerates the regions near the poles, whereas one that preserves areas must shear their outlines. "
        "Cartographers therefore choose whichever error matters least for the purpose at hand."
    ),
    "sampling": (
        "An estimate drawn from a sample varies from one sample to another. Its standard error shrinks with "
        "the square root of the number of observations, so halving the uncertainty requires quadrupling the "
        "effort. No increase in size, however, compensates for a systematically unrepresentative selection."
    ),
}
SCREEN_PX = (1280, 800)
PX_PER_DEG = 36.0
LEFT_PX, TOP_PX, CHARACTER_PX, LINE_PX, LINE_CHARACTERS = 150, 200, 15, 64, 64
STEP_MS = 2
BLINK_MS = 110


@dataclass(frozen=True)
class SimulatedTrial:
    """What really happened, for each fixation in order."""

    stimulus: str
    understanding: int  # the reader's own rating, 2 to 5
    words: NDArray[np.int64]
    duration_ms: NDArray[np.int64]
    blink_follows: Mask


@dataclass(frozen=True)
class SimulatedReader:
    code: str
    skill: float  # 0 to 1
    trials: tuple[SimulatedTrial, ...]
    asc: str


@dataclass(frozen=True)
class SimulatedStudy:
    readers: tuple[SimulatedReader, ...]
    stimuli: dict[str, Stimulus]

    def files(self) -> dict[str, str]:
        """The text of each file that a researcher would upload, by name."""
        recordings = {f"{reader.code}.asc": reader.asc for reader in self.readers}
        return recordings | {f"{name}.ias": _ias(stimulus) for name, stimulus in self.stimuli.items()}


def simulate_study(participants: int = 6, seed: int = 0) -> SimulatedStudy:
    stimuli = {name: typeset(text) for name, text in PASSAGES.items()}
    generators = np.random.default_rng(seed).spawn(participants)
    readers = (_reader(f"sim{number:02}", stimuli, rng) for number, rng in enumerate(generators, 1))
    return SimulatedStudy(tuple(readers), stimuli)


def typeset(text: str) -> Stimulus:
    """In a fixed-width font. Each box takes half of the space on either side of its word."""
    lines = textwrap.wrap(text, LINE_CHARACTERS)
    found = [(row, word) for row, line in enumerate(lines) for word in re.finditer(r"\S+", line)]
    cells = np.array([(word.start() - 0.5, row, word.end() + 0.5, row + 1) for row, word in found])
    boxes = np.round(cells * ([CHARACTER_PX, LINE_PX] * 2) + [LEFT_PX, TOP_PX] * 2)
    return Stimulus(boxes, tuple(word[0] for _, word in found))


def _ias(stimulus: Stimulus) -> str:
    rows = enumerate(zip(np.asarray(stimulus.boxes, dtype=int), stimulus.words, strict=True), 1)
    return "".join("\t".join(map(str, ["RECTANGLE", n, *box, word])) + "\n" for n, (box, word) in rows)


def _reader(code: str, stimuli: dict[str, Stimulus], rng: np.random.Generator) -> SimulatedReader:
    skill = float(rng.uniform(0.05, 0.95))
    corner = f"0 0 {SCREEN_PX[0] - 1} {SCREEN_PX[1] - 1}"
    lines = [
        f"** CONVERTED FROM {code}.edf",
        "** TYPE: EDF_FILE BINARY EVENT SAMPLE TAGGED",
        "** SOURCE: SIMULATED BY READSENSE",
        "**",
        f"MSG\t1000 DISPLAY_COORDS {corner}",
    ]
    trials, start_ms = [], 10_000
    for number, (name, stimulus) in enumerate(stimuli.items(), 1):
        # The later passages are the harder ones.
        struggle = float(np.clip(0.85 - 0.8 * skill + 0.08 * (number - 2) + rng.normal(0, 0.08), 0, 1))
        trial = _scan_path(name, stimulus, struggle, rng)
        block, end_ms = _recording_block(trial, np.asarray(stimulus.boxes), start_ms, rng)
        lines += [
            f"MSG\t{start_ms} TRIALID {number}",
            f"MSG\t{start_ms} GAZE_COORDS {corner}",
            f"START\t{start_ms} \tRIGHT\tSAMPLES\tEVENTS",
            "PUPIL\tAREA",
            *(
                f"{kind}\tGAZE\tRIGHT\tRATE\t{1000 / STEP_MS:.2f}\tTRACKING\tCR\tFILTER\t2"
                for kind in ("EVENTS", "SAMPLES")
            ),
            f"MSG\t{start_ms} !V IAREA FILE {name}.ias",
            *block,
            f"END\t{end_ms} \tSAMPLES\tEVENTS\tRES\t{PX_PER_DEG:.2f}\t{PX_PER_DEG:.2f}",
            f"MSG\t{end_ms + 1} !V TRIAL_VAR stimulus {name}",
            f"MSG\t{end_ms + 2} !V TRIAL_VAR understanding {trial.understanding}",
            f"MSG\t{end_ms + 3} TRIAL_RESULT 0",
        ]
        trials.append(trial)
        start_ms = end_ms + 4000
    return SimulatedReader(code, skill, tuple(trials), "\n".join(lines) + "\n")


def _scan_path(name: str, stimulus: Stimulus, struggle: float, rng: np.random.Generator) -> SimulatedTrial:
    """A reader who struggles skips less, looks again, goes back more and stays longer."""
    tops = np.asarray(stimulus.boxes)[:, 1]
    words: list[int] = []
    for index, word in enumerate(stimulus.words):
        first_of_line = int(np.argmax(tops == tops[index]))
        if index > first_of_line and len(word) <= 3 and rng.random() < 0.7 - 0.5 * struggle:
            continue
        words += [index] * (1 + (len(word) > 6 and rng.random() < 0.2 + 0.6 * struggle))
        if index >= first_of_line + 2 and rng.random() < 0.04 + 0.22 * struggle:
            words.append(index - int(rng.integers(1, 3)))
    durations = rng.lognormal(np.log(190 + 90 * struggle), 0.25, len(words)).clip(90)
    understanding = int(np.clip(round(5.4 - 3.4 * struggle + rng.normal(0, 0.35)), 2, 5))
    blinks = (rng.random(len(words)) < 0.03) & (np.arange(len(words)) < len(words) - 1)
    return SimulatedTrial(
        name, understanding, np.array(words), (durations // STEP_MS).astype(int) * STEP_MS, blinks
    )


def _landing_points(words: NDArray[np.int64], boxes: Floats, rng: np.random.Generator) -> Floats:
    """Where the tracker says that each fixation is, its calibration being a little off."""
    left, top, right, bottom = boxes[words].T
    again = np.append(False, np.diff(words) == 0)
    x = left + (right - left) * (np.where(again, 0.75, 0.35) + rng.uniform(-0.08, 0.08, len(words)))
    drift = rng.normal(0, 8) + rng.normal(0, 0.02) * (x - LEFT_PX) + np.linspace(0, rng.normal(0, 10), len(x))
    return np.column_stack([x, (top + bottom) / 2 + drift + rng.normal(0, 3, len(x))])


def _recording_block(
    trial: SimulatedTrial, boxes: Floats, start_ms: int, rng: np.random.Generator
) -> tuple[list[str], int]:
    points, pupil = _landing_points(trial.words, boxes, rng), rng.normal(1200, 60)
    lines: list[str] = []
    now_ms = start_ms

    def record(event: str, path: Floats, summary: str) -> None:
        nonlocal now_ms
        first_ms, now_ms = now_ms, now_ms + STEP_MS * len(path)
        noisy = (path + rng.normal(0, 0.4, path.shape)).tolist()
        lines.append(f"S{event} R {first_ms}")
        for t_ms, (x, y) in zip(range(first_ms, now_ms, STEP_MS), noisy, strict=True):
            lines.append(
                f"{t_ms}\t.\t.\t0.0\t..."
                if event == "BLINK"
                else f"{t_ms}\t{x:.1f}\t{y:.1f}\t{pupil:.1f}\t..."
            )
        lines.append(f"E{event} R {first_ms}\t{now_ms - STEP_MS}\t{now_ms - first_ms}{summary}")

    stays = zip(points, [*points[1:], None], trial.duration_ms, trial.blink_follows, strict=True)
    for here, there, duration_ms, blinks in stays:
        pupil += rng.normal(0, 8)
        record(
            "FIX", np.tile(here, (duration_ms // STEP_MS, 1)), f"\t{here[0]:.1f}\t{here[1]:.1f}\t{pupil:.0f}"
        )
        if blinks:
            record("BLINK", np.zeros((BLINK_MS // STEP_MS, 2)), "")
        elif there is not None:
            amplitude_deg = float(np.hypot(*(there - here))) / PX_PER_DEG
            steps = round((21 + 2.2 * amplitude_deg) / STEP_MS)  # the main sequence
            progress = (1 - np.cos(np.linspace(0, np.pi, steps))) / 2
            peak_deg_s = np.pi / 2 * 1000 * amplitude_deg / (steps * STEP_MS)
            ends = "".join(f"\t{value:.1f}" for value in (*here, *there))
            record(
                "SACC",
                here + progress[:, None] * (there - here),
                f"{ends}\t{amplitude_deg:.2f}\t{peak_deg_s:.0f}",
            )
    return lines, now_ms
