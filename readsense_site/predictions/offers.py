"""What can be trained in a study or course."""

from dataclasses import dataclass

from readsense_site.predictions.labels import label_choices
from readsense_site.predictions.places import Place
from readsense_site.predictions.sources import data_choices, feature_choices, kinds_in
from readsense_site.predictions.training import score_choices


@dataclass
class Offer:
    """A kind of model, with the keys of what it can be trained on."""

    kind: str
    title: str
    summary: str
    min_people: int
    data: dict[str, str]
    labels: dict[str, str]
    scores: dict[str, str]
    settings: list[str]
    features: dict[str, dict[str, str]]  # for each of `data`


def offers(place: Place) -> list[Offer]:
    return [
        Offer(
            kind.name,
            kind.title,
            kind.summary,
            kind.min_people,
            data := data_choices(place, kind),
            {key: f"{name}: {origin}" for key, (name, origin) in label_choices(place, kind).items()},
            {} if kind.classifies else score_choices(place),
            list(kind.settings),
            {key: feature_choices(place, key) for key in data},
        )
        for kind in kinds_in(place)
    ]
