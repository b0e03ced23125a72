from typing import Any

from django import template
from django.urls import reverse

from readsense_site.lab.access import recordings_of
from readsense_site.lab.gaze import figures
from readsense_site.lab.kinds import all_kinds
from readsense_site.lab.models import Recording, Study

register = template.Library()

FIRST_TABS = (("Overview", "lab:study"), ("Files", "lab:files"), ("Participants", "lab:participants"))
LAST_TABS = (("Models", "study_models:list"), ("Students", "profiles:courses"), ("Settings", "lab:settings"))


@register.simple_tag(takes_context=True)
def study_tabs(
    context: template.RequestContext, study: Study
) -> list[tuple[str, list[tuple[str, str, bool]]]]:
    """In the order of the work. With several kinds of recording, each kind's are a labelled group."""
    present = set(recordings_of(study).order_by().values_list("kind", flat=True).distinct())
    own = [(kind.label, kind.tabs) for name, kind in all_kinds().items() if name in present]
    if len(own) == 1:
        groups = [("", (*FIRST_TABS, *own[0][1], *LAST_TABS))]
    else:
        groups = [("", (*FIRST_TABS, *LAST_TABS)), *((label, tuple(tabs)) for label, tabs in own)]
    urls = {route: reverse(route, args=[study.pk]) for _, tabs in groups for _, route in tabs}
    current = max((url for url in urls.values() if context.request.path.startswith(url)), key=len, default="")
    return [
        (label, [(name, urls[route], urls[route] == current) for name, route in tabs])
        for label, tabs in groups
    ]


@register.inclusion_tag("lab/fields.html", takes_context=True)
def fields(context: template.Context, names: str) -> dict[str, Any]:
    """These fields of the page's form, side by side."""
    return {"fields": [context["form"][name] for name in names.split()]}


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
