"""A course's reading as datasets, with a row for each student on each page. Only sharing students are in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Value
from django.db.models.functions import Coalesce

from analytics.models.behaviour import FEATURE_LABELS, page_features
from analytics.models.dataset import Dataset
from analytics.pointer.trajectories import visit_trajectory
from analytics.visit import Visit as Recording
from readsense_site.courses.groups import Group
from readsense_site.courses.models import Block, Course
from readsense_site.courses.pages import shown_pages
from readsense_site.predictions.places import student_key
from readsense_site.results.gaze import LAYER
from readsense_site.results.models import StudentPageSummary, VisitResult
from readsense_site.results.tally import Tally, add_up
from readsense_site.tracking.models import Batch, Visit

VISITS_PER_QUERY = 50
DEVICE = "browser"


def page_names(course: Course) -> dict[int, str]:
    """Distinct, since they name trials. Of pages with one title, the oldest keeps it."""
    names, uses = {}, Counter[str]()
    for page in shown_pages(course):
        uses[str(page)] += 1
        names[page.pk] = str(page) if uses[str(page)] == 1 else f"{page} [{uses[str(page)]}]"
    return names


def behaviour(course: Course, with_gaze: bool) -> Dataset:
    group, names = Group(course), page_names(course)
    words = dict(Block.objects.filter(page__course=course).values_list("pk", "words"))
    gaze = _webcam_tallies(group) if with_gaze and course.uses_camera else {}
    summaries = StudentPageSummary.objects.filter(enrolment__in=group.sharing, page__in=names)
    people, pages, durations_s, rows = [], [], [], []
    for summary in summaries.order_by("enrolment", "page").iterator(chunk_size=200):
        ids = [pk for pk, _ in summary.layout if pk in words]
        if not ids:
            continue
        tally = Tally.from_bytes(summary.tally, only=["dwell_s"]).over(ids)
        looks = add_up(gaze.get((summary.enrolment_id, summary.page_id), ())).over(ids).per_block.get(LAYER)
        rows.append(
            page_features(
                summary.reading_s,
                tally.totals["pattern_s"],
                tally.per_block["dwell_s"],
                [words[pk] for pk in ids],
                looks,
            )
        )
        people.append(student_key(summary.enrolment_id))
        pages.append(names[summary.page_id])
        durations_s.append(summary.reading_s)
    columns = {name: np.array([row[name] for row in rows], float) for name in FEATURE_LABELS}
    features = {name: values for name, values in columns.items() if np.isfinite(values).any()}
    return Dataset(people, pages, features, durations_s=durations_s, device=DEVICE)


def _webcam_tallies(group: Group) -> dict[tuple[int, int], list[Tally]]:
    """Seconds on each block in each usable visit, by student and page."""
    results = VisitResult.objects.filter(visit__enrolment__in=group.sharing_gaze, gaze_tally__isnull=False)
    found = defaultdict(list)
    for student, page, stored in results.values_list("visit__enrolment", "visit__page", "gaze_tally"):
        tally = Tally.from_bytes(stored or b"")
        if LAYER in tally.per_block:
            found[student, page].append(Tally(tally.block_ids, {LAYER: tally.per_block[LAYER].sum(axis=1)}))
    return found


class MainVisit(NamedTuple):
    pk: int
    enrolment_id: int
    page_id: int
    class_name: str


def main_visits(course: Course, student_ids: Iterable[int] | None = None) -> list[MainVisit]:
    """One for each student on each page: the one that has a class, or else the longest."""
    students = Group(course).sharing
    if student_ids is not None:
        students = students.filter(pk__in=student_ids)
    visits = Visit.objects.filter(enrolment__in=students, result__reading_s__gt=0)
    rows = visits.order_by("page", "enrolment", "-result__reading_s", "pk").values_list(
        "pk", "enrolment", "page", Coalesce("trajectory_class__name", Value(""))
    )
    chosen: dict[tuple[int, int], MainVisit] = {}
    for visit in map(MainVisit._make, rows):
        key = (visit.page_id, visit.enrolment_id)
        if key not in chosen or (visit.class_name and not chosen[key].class_name):
            chosen[key] = visit
    return list(chosen.values())


def with_paths(visits: Sequence[MainVisit]) -> Iterator[tuple[MainVisit, np.ndarray]]:
    """Leaves out a visit in which the pointer hardly moved."""
    for start in range(0, len(visits), VISITS_PER_QUERY):
        some = visits[start : start + VISITS_PER_QUERY]
        stored = Batch.objects.filter(visit__in=[visit.pk for visit in some]).order_by("visit", "seq")
        batches = defaultdict(list)
        for visit_id, data in stored.values_list("visit", "data"):
            batches[visit_id].append(bytes(data))
        for visit in some:
            if (path := visit_trajectory(Recording.from_batches(batches[visit.pk]))) is not None:
                yield visit, path


def trajectories(course: Course) -> Dataset:
    visits, names = main_visits(course), page_names(course)
    moved = list(with_paths(visits))
    return Dataset(
        [student_key(visit.enrolment_id) for visit, _ in moved],
        [names[visit.page_id] for visit, _ in moved],
        trajectories=np.array([path for _, path in moved]),
        device=DEVICE,
    )
