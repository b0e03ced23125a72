"""Context for the parts that several dashboards share."""

from typing import Any

from django.http import HttpRequest

from analytics.visit import BlockKind
from readsense_site.courses.models import Course, Enrolment, Page
from readsense_site.dashboards import figures, gaze_figures
from readsense_site.results.models import CourseSummary
from readsense_site.results.reports.behaviour import Behaviour
from readsense_site.results.reports.page import PageReport
from readsense_site.web.listing import in_natural_order


def class_revision(course: Course) -> object:
    return CourseSummary.objects.filter(course=course).values_list("updated_at", flat=True).first()


def class_panel(viewer: Enrolment) -> dict[str, Any]:
    """For dashboards/base.html: the section filter, and a label if the class is simulated."""
    return {
        "course": viewer.course,
        "sections": sorted(viewer.course.sections.all(), key=lambda each: in_natural_order(each.name)),
        "viewed_section_id": viewer.viewed_section_id,
        "is_simulated": viewer.course.enrolments.filter(person__is_simulated=True).exists(),
    }


def heat_panel(request: HttpRequest, page: Page, report: PageReport, viewer: Enrolment) -> dict[str, Any]:
    """For heat.html and gaze.html. Only staff see a snapshot; without one, blocks are plain boxes."""
    snapshots = page.snapshots.defer("document", "blocks") if viewer.is_staff else page.snapshots.none()
    snapshot = snapshots.filter(is_accepted=True).first()
    shown = snapshot if request.GET.get("view") != "outline" else None
    keys = shown.block_ids if shown else [(str(block.id), block.id) for block in report.blocks]
    shapes = {
        pk: [words, BlockKind(kind).is_text]
        for pk, words, kind in page.blocks.values_list("pk", "words", "kind")
    }
    has_gaze = report.gaze and report.gaze.visits
    drawn = {pk for _, pk in keys}
    return {
        "page": page,
        "snapshot": snapshot,
        "shown_snapshot": shown,
        "draft": snapshots.filter(is_accepted=False).first(),
        "missing_from_snapshot": sum(block.id not in drawn for block in report.blocks),
        "heat": {"layers": report.heat, "blocks": [[key, pk, *shapes[pk]] for key, pk in keys]},
        "gaze_beside_pointer": gaze_figures.beside_pointer(report.blocks) if has_gaze else None,
    }


def behaviour_panel(behaviour: Behaviour | None) -> dict[str, Any]:
    """For dashboards/behaviour.html."""
    if not behaviour or not behaviour.patterns:
        return {}
    return {
        "pattern_shares": figures.pattern_shares(behaviour),
        "attention": figures.attention(behaviour),
        "attention_centre": behaviour.attention_centre,
    }
