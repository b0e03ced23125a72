from typing import Any

from django import template
from django.urls import reverse

from readsense_site.lab.access import recordings_of
from readsense_site.lab.gaze import figures
from readsense_site.lab.kinds import Kind, all_kinds
from readsense_site.lab.models import Recording, Study

register = template.Library()


@register.simple_tag
def kinds_in(study: Study) -> list[Kind]:
    present = set(recordings_of(study).order_by().values_list("kind", flat=True).distinct())
    return [kind for name, kind in all_kinds().items() if name in present]


@register.filter
def page_of(recording: Recording) -> str:
    route = all_kinds()[recording.kind].recording_route
    return reverse(route, args=[recording.participant.study_id, recording.pk])


@register.filter
def figure(value: Any) -> str:
    """A measured number, to about three digits."""
    if value is None or value == "":
        return "–"
    if isinstance(value, int) or abs(value) >= 100 or value == 0:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.3f}"


@register.filter
def whole(value: float | None) -> str:
    return "–" if value is None else f"{value:,.0f}"


register.filter(figures.heading)
register.filter(figures.label)
