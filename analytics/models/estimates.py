"""What a model says of a person or of one of their trials."""

import msgspec


class Neighbour(msgspec.Struct, frozen=True):
    person: str
    trial: str
    label: str
    distance: float
    index: int  # for `Model.trajectory`


class Estimate(msgspec.Struct, frozen=True, omit_defaults=True):
    person: str
    trial: str | None  # None for the person as a whole
    value: float | str
    error: float = 0.0  # on people held out: in the label's units, or the share classed wrongly
    held_out: bool = False  # a training person's, from models that never saw them
    shares: dict[str, float] = {}
    neighbours: list[Neighbour] = []
