"""What is stored, against what was acknowledged and against an undisturbed class."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F

from benchmarks.faults.course import Class
from readsense_site.courses.models import Block
from readsense_site.results import models
from readsense_site.results.tally import Tally, array_from_bytes
from readsense_site.tracking.models import Batch, Visit

# Sums of 32-bit floats depend a little on their order.
RELATIVE_TOLERANCE = 1e-4
# Ids differ between the classes, and times of day by how long the first hello took to arrive.
NOT_COMPARED = {"id", "input_revision", "ended_at", "last_read_at", "updated_at"}
NOT_COMPARED |= {"visit_id", "enrolment_id", "page_id", "course_id"}

Results = dict[Hashable, list[dict[str, Any]]]


def compare(disturbed: Class, theirs: Results) -> dict[str, int]:
    ours = results_of(disturbed)
    differing = [key for key in ours.keys() | theirs.keys() if not agree(ours.get(key), theirs.get(key))]
    return count_batches(disturbed) | {"results_compared": len(theirs), "results_differing": len(differing)}


def count_batches(group: Class) -> dict[str, int]:
    acknowledged = Counter(
        (reader.enrolment_id, delivery.browser_id, delivery.reading.batches[seq])
        for reader in group.crowd
        for delivery in reader.deliveries
        for seq in delivery.waits_s
    )
    rows = Batch.objects.filter(visit__page__course=group.course)
    stored = Counter(
        (enrolment_id, browser_id, bytes(data))
        for enrolment_id, browser_id, data in rows.values_list(
            "visit__enrolment", "visit__browser_id", "data"
        )
    )
    return {
        "acknowledged": acknowledged.total(),
        "lost": (acknowledged - stored).total(),
        "doubled": stored.total() - len(stored),
    }


def results_of(group: Class) -> Results:
    """Every derived row, under names that do not depend on ids."""
    students = {reader.enrolment_id: number for number, reader in enumerate(group.crowd)}
    turns = {each.browser_id: turn for reader in group.crowd for turn, each in enumerate(reader.deliveries)}
    visits = Visit.objects.filter(page__course=group.course)
    blocks = Block.objects.filter(page__course=group.course).order_by("text_hash")
    block_names = {block.pk: block.text_hash for block in blocks}
    topic_names = {block.topic_id: block.text_hash for block in blocks}
    paths = dict(group.course.pages.values_list("pk", "path"))
    numbers = {path: number for number, (_, path, _) in enumerate(group.pages)}
    names: dict[str, Mapping[int, Hashable]] = {
        "visit_id": {visit.pk: (students[visit.enrolment_id], turns[visit.browser_id]) for visit in visits},
        "enrolment_id": students,
        "page_id": {pk: numbers[path] for pk, path in paths.items()},
    }

    def plain(name: str, value: Any) -> Any:
        match name:
            case _ if value is None:
                return None
            case "tally" | "gaze_tally":
                tally = Tally.from_bytes(value)
                tally.block_ids = np.array([block_names[pk] for pk in tally.block_ids], np.int64)
                return vars(tally.over(sorted(tally.block_ids)))
            case "timeline":
                return array_from_bytes(value)
            case "layout":
                return [block_names[each[0] if isinstance(each, list) else each] for each in value]
            case "main_topic_id":
                return topic_names[value]
            case "topics" | "topic_s":
                return {topic_names[int(pk)]: each for pk, each in value.items()}
            case "areas":
                return [area | {"topic": topic_names[area["topic"]]} for area in value]
        return value

    results: Results = {}
    for rows in (
        models.VisitResult.objects.filter(visit__in=visits),
        models.StudentPageSummary.objects.filter(page__course=group.course),
        models.StudentSummary.objects.filter(enrolment__course=group.course),
        models.PageSummary.objects.filter(page__course=group.course),
        models.CourseSummary.objects.filter(course=group.course),
    ):
        for row in rows.values():
            fields: dict[str, Any] = dict(row)
            key = (rows.model.__name__, *(names[name][fields[name]] for name in names if name in fields))
            kept = {name: plain(name, value) for name, value in fields.items() if name not in NOT_COMPARED}
            results.setdefault(key, []).append(kept)
    return results


def agree(one: Any, other: Any) -> bool:
    match one, other:
        case dict(), dict():
            return one.keys() == other.keys() and all(agree(one[key], other[key]) for key in one)
        case list(), list():
            return len(one) == len(other) and all(map(agree, one, other))
        case (np.ndarray(), np.ndarray()) | (float(), float()) if np.asarray(one).dtype.kind == "f":
            is_alike = np.shape(one) == np.shape(other)
            return is_alike and np.allclose(one, other, RELATIVE_TOLERANCE, atol=1e-6, equal_nan=True)
    return type(one) is type(other) and np.array_equal(one, other)


def checks_can_fail(disturbed: Class, calm: Results) -> bool:
    """Damages the stored data in one way at a time, undoing each, and sees that its check counts one more."""
    course, before = disturbed.course, compare(disturbed, calm)
    batch = Batch.objects.filter(visit__page__course=course).latest("pk")
    read = {"reading_s__gt": 0}

    def change_one(rows: Any, field: str) -> None:
        rows.filter(pk=rows.first().pk).update(**{field: F(field) * 1.01})

    damages: list[tuple[str, Any]] = [
        ("lost", Batch.objects.filter(pk=batch.pk).delete),
        ("doubled", lambda: Batch.objects.create(visit=batch.visit, seq=-1, data=batch.data)),
    ]
    for rows, field in (
        (models.VisitResult.objects.filter(visit__page__course=course, **read), "reading_s"),
        (models.StudentPageSummary.objects.filter(page__course=course, **read), "reading_s"),
        (models.StudentSummary.objects.filter(enrolment__course=course, **read), "reading_s"),
        (models.PageSummary.objects.filter(page__course=course, readers__gt=0), "median_reading_s"),
        (models.CourseSummary.objects.filter(course=course), "median_reading_s"),
    ):
        damages.append(("results_differing", lambda rows=rows, field=field: change_one(rows, field)))
    noticed = []
    for name, damage in damages:
        with transaction.atomic():
            damage()
            noticed.append(compare(disturbed, calm)[name] == before[name] + 1)
            transaction.set_rollback(True)
    return all(noticed)
