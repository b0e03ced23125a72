"""A trained model, and its file: a NumPy archive of plain arrays and JSON, which loads without pickle."""

import io
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np

from analytics.errors import InputError
from analytics.models.estimates import Estimate, Neighbour
from analytics.models.kinds import Unit, kind_named
from analytics.models.settings import Settings
from analytics.nirs.acquisition import Acquisition
from analytics.nirs.settings import View

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 1 << 30


class SignalChoice(msgspec.Struct, frozen=True):
    """The features that an fNIRS model takes."""

    channels: list[str]
    view: View
    statistics: list[int]  # of `analytics.nirs.settings.STATISTICS`


class Card(msgspec.Struct, frozen=True):
    """What a model was trained on, and how well it did."""

    kind: str
    label: str
    device: str
    source: str
    settings: Settings
    features: list[str]
    required_features: list[str]
    passages: list[str]
    classes: list[str]
    people: list[str]
    has_signal: bool
    errors: dict[Unit, float]  # held out, for each sort of estimate that has signal
    covariates: list[str] = []  # those of the features that describe the person
    acquisition: Acquisition | None = None
    signal_choice: SignalChoice | None = None
    is_simulated: bool = False
    version: int = FORMAT_VERSION


class Records(msgspec.Struct, frozen=True):
    """About the training rows."""

    estimates: list[Estimate]
    fingerprints: list[int]  # to know a training person's data when it comes from elsewhere


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    records: Records
    arrays: dict[str, np.ndarray]  # the estimator's learned attributes end in "_"

    @cached_property
    def estimator(self) -> Any:
        """The fitted scikit-learn estimator."""
        estimator = kind_named(self.card.kind).method.new_estimator(self.card.settings)
        learned = {name: value for name, value in self.arrays.items() if name.endswith("_")}
        vars(estimator).update({name: v if v.ndim else v.item() for name, v in learned.items()})
        return estimator

    @property
    def held_out(self) -> list[Estimate]:
        """The training people's estimates, from models that never saw them. None without signal."""
        rows = range(len(self.records.estimates))
        return [self.held_out_estimate(row) for row in rows] if self.card.has_signal else []

    def held_out_estimate(self, row: int) -> Estimate:
        estimate = self.records.estimates[row]
        if "neighbours" not in self.arrays:
            return estimate
        near, paths = self.arrays["neighbours"][row], self.arrays["paths_"]
        near = near[near >= 0]
        distances = np.linalg.norm(paths[near] - paths[row], axis=1)
        return msgspec.structs.replace(estimate, neighbours=self.neighbours(near, distances))

    def neighbours(self, indices: Iterable[int], distances: Iterable[float]) -> list[Neighbour]:
        rows, classes, labels = self.records.estimates, self.card.classes, self.arrays["labels_"]
        return [
            Neighbour(rows[i].person, rows[i].trial or "", classes[labels[i]], float(distance), int(i))
            for i, distance in zip(indices, distances, strict=True)
        ]

    def trajectory(self, index: int) -> np.ndarray:
        """A neighbour's path, (points, 2), as the model compares it."""
        return (self.arrays["paths_"][index] + self.arrays["centre_"]).reshape(-1, 2)

    def to_bytes(self) -> bytes:
        texts = {"card": self.card, "records": self.records}
        members: dict[str, Any] = {
            name: np.frombuffer(msgspec.json.encode(part), np.uint8) for name, part in texts.items()
        }
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **members, **self.arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                size = sum(member.file_size for member in archive.infolist())
            if size > MAX_UNPACKED_BYTES:
                raise InputError("This model is larger than 1 GiB unpacked.")
            arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
            stored = msgspec.json.decode(arrays.pop("card").tobytes())
            if stored["version"] > FORMAT_VERSION:
                raise InputError("This model was saved by a newer ReadSense. Update ReadSense to open it.")
            card = msgspec.convert(stored, Card)
            records = msgspec.json.decode(arrays.pop("records").tobytes(), type=Records)
        except InputError:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            KeyError,
            MemoryError,
            TypeError,
            ValueError,
        ) as error:
            raise InputError("This is not a ReadSense model, or it is damaged.") from error
        kind_named(card.kind)
        return cls(card, records, arrays)
