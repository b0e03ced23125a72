"""Rebuilds a page's outcomes and outline, after any change to its text, questions, readers or answers."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from django.db import transaction

from analytics.pointer.tracks import text_difficulty
from readsense_site.courses import changes
from readsense_site.courses.groups import all_groups
from readsense_site.courses.models import Block, Page
from readsense_site.courses.removals import nothing_removed_since
from readsense_site.jobs.registry import Queue, job
from readsense_site.questions.passages import follow_edits
from readsense_site.results.classes import refresh_class_views
from readsense_site.results.tally import Tally
from readsense_site.teaching import pace
from readsense_site.teaching.models import Outcome, Outline
from readsense_site.teaching.outcomes import Facts, Sitting, page_facts, sittings_by_student
from readsense_site.teaching.versions import Version, page_versions

SLOWEST_KEPT = 20


@job(changes.UPDATE_OUTCOMES, Queue.LIVE)
def update_outcomes(page_id: int) -> None:
    for page in Page.objects.filter(pk=page_id).select_related("course"):
        follow_edits(page)
        layout, sittings = present_layout(page), sittings_by_student(page)
        blocks = {block.pk: block for block in page.blocks.all()}  # Last, so that it holds every id above
        readers = {
            group.section_id or 0: [pk for pk in group.sharing.values_list("pk", flat=True) if pk in sittings]
            for group in all_groups(page.course)
        }
        firsts = [sittings[pk][0] for pk in readers[0]]
        versions = page_versions(
            page, blocks, [(each.started_at, each.tally.block_ids.tolist()) for each in firsts]
        )
        facts = page_facts(page, sittings, blocks, versions)
        fresh = outline(page, [blocks[pk] for pk in layout], sittings, readers, versions)
        with transaction.atomic():
            if not nothing_removed_since(page.course):
                changes.outcomes_changed(page.pk)
                return
            fresh.save()
            store_outcomes(page, facts)
            refresh_class_views(page.course_id)


def present_layout(page: Page) -> list[int]:
    """A snapshot of another site's page may hold parts that only staff see, so readers' browsers decide."""
    if page.is_hosted:
        return page.written_block_ids()
    return page.summaries.filter(section=None).values_list("layout", flat=True).first() or []


def outline(
    page: Page,
    blocks: Sequence[Block],
    sittings: Mapping[int, list[Sitting]],
    readers: Mapping[int, list[int]],
    versions: Sequence[Version],
) -> Outline:
    """`readers` are those who share their reading, by section id or 0 for the class."""
    layout, words = [block.pk for block in blocks], np.array([block.words for block in blocks], np.int64)
    paces = {pk: pace.seconds_per_word(sittings[pk], layout, words) for pk in set().union(*readers.values())}
    relative = {pk: pace.against_own_pace(row) for pk, row in paces.items()}
    asked = np.flatnonzero(np.isin(layout, list(page.questions.values_list("block", flat=True))))
    slowness = {}
    for section_id, members in readers.items():
        ratios = pace.class_median([relative[pk] for pk in members], len(layout))
        kept = {*np.argsort(-ratios)[:SLOWEST_KEPT], *asked}
        slowness[section_id] = [[layout[at], float(ratios[at])] for at in kept if not np.isnan(ratios[at])]
    passages = {
        "words": words,
        "kind": np.array([block.kind for block in blocks], np.int64),
        "s_per_word": pace.class_median([paces[pk] for pk in readers[0]], len(layout)),
        "difficulty": np.array([text_difficulty(block.text, block.words) for block in blocks], np.float64),
    }
    return Outline(
        page=page,
        readers=len(readers[0]),
        versions=msgspec.to_builtins(versions),
        slowness=slowness,
        passages=Tally(np.array(layout, np.int64), passages).to_bytes(),
    )


def store_outcomes(page: Page, facts: Mapping[int, Facts]) -> None:
    """Writes only the rows that differ. Each gets a new id, which tells the student's open page to update."""
    fresh = {pk: msgspec.json.encode(each).decode() for pk, each in facts.items()}
    stored = dict(page.outcomes.values_list("enrolment", "facts"))
    page.outcomes.filter(enrolment__in=[pk for pk in stored if stored[pk] != fresh.get(pk)]).delete()
    Outcome.objects.bulk_create(
        Outcome(enrolment_id=pk, page=page, facts=text)
        for pk, text in fresh.items()
        if stored.get(pk) != text
    )
