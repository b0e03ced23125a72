"""The models on offer. Light to import: a kind's method loads when it is needed."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from analytics.errors import InputError

if TYPE_CHECKING:
    from analytics.models.methods.method import Method

Unit = Literal["person", "trial"]


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    summary: str
    method_path: str
    unit: Unit  # what the headline error is about
    min_people: int
    settings: tuple[str, ...]
    takes: Literal["features", "trajectories", "signals"] = "features"

    @property
    def needs_trajectories(self) -> bool:
        return self.takes == "trajectories"

    @property
    def classifies(self) -> bool:
        return self.takes != "features"

    @property
    def method(self) -> type["Method"]:
        return resolve_name(f"analytics.models.methods.{self.method_path}")


_TEST = ("shuffles", "seed")
_SEARCH = ("chromophores", "imfs", "segments", "symbols", "max_channels", "max_k", "forward_selection")

KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "ability",
            "Reading ability",
            "Estimates a reader's test score from eye-tracking indicators over a set of passages.",
            "ability:Ability",
            "person",
            10,
            ("features", "align_by_position", "max_trials", "screen", "alpha", "gamma", "splits", *_TEST),
        ),
        Kind(
            "understanding",
            "Understanding from gaze",
            "Estimates how well a reader feels they understood, for each text and overall, from gaze.",
            "understanding:Understanding",
            "person",
            8,
            ("features", "drop_gave_up", *_TEST),
        ),
        Kind(
            "behaviour",
            "Understanding from page behaviour",
            "Estimates ratings or answers from pointer, scrolling and, where present, webcam gaze.",
            "understanding:Behaviour",
            "trial",
            8,
            ("features", "drop_gave_up", *_TEST),
        ),
        Kind(
            "trajectory_knn",
            "Trajectory classes by nearest neighbours",
            "Gives a pointer path the class of the most similar labelled paths, and shows them.",
            "trajectories:Neighbours",
            "trial",
            8,
            ("mirror", *_TEST),
            takes="trajectories",
        ),
        Kind(
            "trajectory_features",
            "Trajectory classes by path features",
            "Gives a pointer path a class from its length, bends, turns, rests and timing.",
            "trajectories:PathFeatures",
            "trial",
            8,
            _TEST,
            takes="trajectories",
        ),
        Kind(
            "comprehension",
            "Comprehension from fNIRS",
            "Estimates whether each text was understood, from changes of haemoglobin while it was read.",
            "comprehension:Comprehension",
            "trial",
            3,
            (*_SEARCH, *_TEST),
            takes="signals",
        ),
    )
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"There is no model “{name}”. Choose from {', '.join(KINDS)}.")
    return KINDS[name]
