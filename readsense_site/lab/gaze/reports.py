"""What the pages and the API say about a study's gaze. Each takes a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

from django.db.models import Case, Count, Exists, IntegerField, Min, OuterRef, QuerySet, When

from analytics.gaze.indicators import MEASURES
from analytics.gaze.needs import QUESTIONS, Need
from readsense_site.lab.gaze import figures
from readsense_site.lab.models import GazeResult, Participant, Stimulus, Study, Trial

LABELS = {measure.name: figures.label(measure) for measure in MEASURES} | {"words": "Word measures"}
ABOUT_TEXTS = (Need.WORD_BOXES, Need.TEXT_LENGTH)


def results_of(study: Study) -> QuerySet[GazeResult]:
    results = GazeResult.objects.filter(recording__participant__study=study)
    return results.select_related("recording__participant").order_by(
        "recording__participant__code", "recording"
    )


def stimuli_of(study: Study) -> QuerySet[Stimulus]:
    """Other trial markers can leave some that no trial shows."""
    shown = study.stimuli.filter(Exists(Trial.objects.filter(stimulus=OuterRef("pk"))))
    with_files = shown.select_related("word_boxes__upload", "picture__upload")
    return with_files.defer("word_boxes__boxes").order_by("pk")


def texts_of(study: Study) -> QuerySet[Stimulus]:
    """Each once, though readers may have their own copies. A copy that lacks its word boxes is listed too."""
    lacking = Case(When(word_boxes=None, then="pk"), output_field=IntegerField())
    firsts = stimuli_of(study).order_by().values("title", lacking=lacking).annotate(first=Min("pk"))
    return stimuli_of(study).filter(pk__in=firsts.values("first"))


def count_trials(study: Study, texts: Sequence[Stimulus]) -> list[tuple[Stimulus, int]]:
    trials = Trial.objects.filter(stimulus__study=study, stimulus__title__in={text.title for text in texts})
    boxed, bare = trials.exclude(stimulus__word_boxes=None), trials.filter(stimulus__in=texts)
    by_title = dict(boxed.order_by().values_list("stimulus__title").annotate(Count("pk")))
    by_id = dict(bare.order_by().values_list("stimulus").annotate(Count("pk")))
    return [
        (text, by_title.get(text.title, 0) if text.word_boxes else by_id.get(text.pk, 0)) for text in texts
    ]


@dataclass(frozen=True)
class Reader:
    participant: Participant
    results: list[GazeResult]
    trials: int
    means: dict[str, float | None]  # of each measure, over the trials that have it


def readers(results: Iterable[GazeResult]) -> list[Reader]:
    grouped = defaultdict(list)
    for result in results:
        grouped[result.recording.participant].append(result)
    return [
        Reader(participant, own, sum(result.trial_count for result in own), pooled_means(own))
        for participant, own in grouped.items()
    ]


def pooled_means(results: Sequence[GazeResult]) -> dict[str, float | None]:
    def pooled(name: str) -> float | None:
        known = [result.means[name] for result in results if name in result.means]
        if not known or (name == "pupil_size" and len(pupil_units(results)) > 1):
            return None
        return sum(mean * count for mean, count in known) / sum(count for _, count in known)

    return {measure.name: pooled(measure.name) for measure in MEASURES}


def pupil_units(results: Iterable[GazeResult]) -> set[str]:
    return {result.pupil_unit for result in results if "pupil_size" in result.means}


def comparable(results: Iterable[GazeResult], measure: str, pupil_unit: str = "") -> list[GazeResult]:
    """Those that have the measure. For pupil size, those in one unit: by default the commonest."""
    having = [result for result in results if measure in result.means]
    if measure != "pupil_size" or not having:
        return having
    unit = pupil_unit or mode(result.pupil_unit for result in having)
    return [result for result in having if result.pupil_unit == unit]


def means_of(results: Iterable[GazeResult], measure: str) -> dict[str, float]:
    """By participant's code."""
    means = ((reader.participant.code, reader.means[measure]) for reader in readers(results))
    return {code: mean for code, mean in means if mean is not None}


@dataclass(frozen=True)
class Question:
    """Something that a measure needs and that neither the files nor the researcher gave."""

    need: str
    text: str
    fields: list[str]
    measures: list[str]
    recordings: int

    @property
    def is_about_texts(self) -> bool:
        return self.need in ABOUT_TEXTS

    @property
    def waiting(self) -> str:
        return ", ".join(LABELS[name].lower() for name in self.measures)


def questions(results: Iterable[GazeResult]) -> list[Question]:
    asked = defaultdict(list)
    for result in results:
        for question in result.questions:
            asked[question["need"]].append(question)

    def united(need: Need, key: str) -> list[str]:
        return list(dict.fromkeys(name for question in asked[need] for name in question[key]))

    return [
        Question(need, text, united(need, "fields"), united(need, "measures"), len(asked[need]))
        for need, text in QUESTIONS.items()
        if need in asked
    ]


def unavailable(results: Sequence[GazeResult]) -> list[tuple[str, str, int]]:
    """Each reason, with the measures that it rules out and the number of recordings that it holds for."""
    measures: dict[str, dict[str, None]] = defaultdict(dict)
    counts = Counter[str]()
    for result in results:
        counts.update(set(result.unavailable.values()))
        for name, reason in result.unavailable.items():
            measures[reason][LABELS[name].lower()] = None
    return [(reason, ", ".join(measures[reason]), count) for reason, count in counts.most_common()]


def overview(study: Study) -> dict[str, Any]:
    results = list(results_of(study))
    return {"questions": questions(results), "quality": figures.quality(results)}
