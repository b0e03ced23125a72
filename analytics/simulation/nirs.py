"""A simulated reading study with fNIRS, for the demo, tests and benchmarks. It is no evidence of accuracy."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analytics.nirs.labels import Answer
from analytics.nirs.recording import Marker, NirsRecording

RATE_HZ = 10.1725
DISTANCE_MM = 30.0
WAVELENGTHS_NM = (760.0, 850.0)
# Optical density per micromolar of HbO and HbR at these wavelengths, over 30 mm times a factor of 6.
DENSITY_PER_MICROMOLAR = np.array([[586.0, 1548.52], [1058.0, 691.32]]) * np.log(10) * 18e-6
START, END = "1", "2"
REST_S = 10.0
PLANTED_CHANNEL = 2


@dataclass(frozen=True)
class SimulatedStudy:
    """With `effect`, one channel's breathing rhythm comes in a burst whenever a text is not understood."""

    people: int = 15
    trials: int = 30
    channels: int = 20
    effect: bool = True
    reading_s: tuple[float, float] = (25.0, 90.0)
    seed: int = 0

    @property
    def pairs(self) -> tuple[str, ...]:
        return tuple(f"S{channel // 2 + 1}_D{(channel + 1) // 2 + 1}" for channel in range(self.channels))

    def participants(self) -> Iterator[tuple[NirsRecording, list[Answer]]]:
        for person in range(self.people):
            random = np.random.default_rng([self.seed, person])
            understood = random.random(self.trials) < random.uniform(0.5, 0.7)
            code = f"P{person + 1:02}"
            answers = [_answer(code, number, bool(got), random) for number, got in enumerate(understood, 1)]
            yield self._recording(code, understood, random), answers

    def write(self, folder: Path) -> tuple[list[Path], Path]:
        """One SNIRF file a person, and the table of answers."""
        recordings, table = [], folder / "answers.csv"
        with table.open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(Answer._fields)
            for recording, answers in self.participants():
                recordings.append(folder / f"{recording.subject}.snirf")
                _write_snirf(recording, recordings[-1])
                rows.writerows(answers)
        return recordings, table

    def _recording(self, code: str, understood: np.ndarray, random: np.random.Generator) -> NirsRecording:
        durations_s = random.uniform(*self.reading_s, self.trials)
        ends_s = np.cumsum(durations_s + REST_S)
        time_s = np.arange(int((ends_s[-1] + REST_S) * RATE_HZ)) / RATE_HZ
        shape = (self.channels, time_s.size)

        def rhythm(hz: float) -> np.ndarray:
            wander = np.cumsum(random.normal(0, 0.03, time_s.size))
            return np.sin(2 * np.pi * hz * time_s + wander + random.uniform(0, 1, (self.channels, 1)))

        reading, breath_depth = np.zeros(time_s.size), np.ones(shape)
        markers = []
        for end_s, duration_s, got in zip(ends_s.tolist(), durations_s.tolist(), understood, strict=True):
            markers += [Marker(START, end_s - duration_s), Marker(END, end_s)]
            during = (time_s >= end_s - duration_s) & (time_s < end_s)
            reading[during] = 1.0
            if self.effect and not got:
                from_middle = (time_s[during] - end_s) / duration_s + 0.5
                breath_depth[PLANTED_CHANNEL % self.channels, during] += 8 * np.exp(
                    -((from_middle / 0.1) ** 2)
                )
        lag_s = time_s[: int(20 * RATE_HZ)]
        impulse = lag_s**5 * np.exp(-lag_s)
        response = np.convolve(reading, impulse / impulse.sum())[: time_s.size]
        response = response * random.uniform(0.1, 0.6, (self.channels, 1))
        drift = np.cumsum(random.normal(0, 0.004, (2, *shape)), axis=-1)
        body = (
            0.15 * rhythm(random.uniform(1.0, 1.3)) + 0.1 * breath_depth * rhythm(0.27) + 0.15 * rhythm(0.1)
        )
        micromolar = np.stack(
            [response + body + drift[0], 0.2 * body - 0.3 * response + drift[1] / 2], axis=1
        )
        density = DENSITY_PER_MICROMOLAR @ micromolar + random.normal(0, 4e-4, micromolar.shape)
        return NirsRecording(
            format="simulated",
            measure="intensity",
            time_s=time_s,
            values=np.exp(-density),
            pairs=self.pairs,
            distance_mm=np.full(self.channels, DISTANCE_MM),
            wavelengths_nm=np.tile(WAVELENGTHS_NM, (self.channels, 1)),
            markers=tuple(markers),
            subject=code,
        )


def _answer(code: str, trial: int, understood: bool, random: np.random.Generator) -> Answer:
    correct = random.random() < (0.95 if understood else 0.2)
    rating = np.clip(round(random.normal(8.7 if understood else 3.3, 1.3)), 1, 10)
    return Answer(code, trial, bool(correct), int(rating), f"Text {trial}")


def _write_snirf(recording: NirsRecording, path: Path) -> None:
    """Sources and detectors alternate along a line."""
    import h5py

    with h5py.File(path, "w") as file:
        file["formatVersion"] = "1.0"
        nirs = file.create_group("nirs")
        tags = {"SubjectID": recording.subject, "LengthUnit": "mm", "TimeUnit": "s", "FrequencyUnit": "Hz"}
        for name, value in {**tags, "MeasurementDate": "unknown", "MeasurementTime": "unknown"}.items():
            nirs[f"metaDataTags/{name}"] = value
        places = np.outer(np.arange(len(recording.pairs) + 2), [DISTANCE_MM, 0, 0])
        nirs["probe/detectorPos3D"], nirs["probe/sourcePos3D"] = places[::2], places[1::2]
        nirs["probe/wavelengths"] = WAVELENGTHS_NM
        nirs["data1/time"] = recording.time_s
        nirs["data1/dataTimeSeries"] = recording.values.reshape(-1, recording.samples).T
        for column in range(2 * len(recording.pairs)):
            source, detector = map(int, recording.pairs[column // 2][1:].split("_D"))
            indices = {"sourceIndex": source, "detectorIndex": detector, "wavelengthIndex": column % 2 + 1}
            for name, index in {**indices, "dataType": 1, "dataTypeIndex": 1}.items():
                nirs[f"data1/measurementList{column + 1}/{name}"] = index
        for name in (START, END):
            nirs[f"stim{name}/name"] = name
            nirs[f"stim{name}/data"] = [(m.onset_s, 0, 1) for m in recording.markers if m.name == name]
