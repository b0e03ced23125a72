from typing import Any

from django import template

from readsense_site.lab.templatetags.lab import figure

register = template.Library()


@register.simple_tag(takes_context=True)
def here(context: template.Context, route: str, *ids: object) -> str:
    """The address of a page of models, in the page's own study or course."""
    return context["place"].url(route, *ids)


@register.filter
def cell(value: Any) -> str:
    """A report's text, number or truth value."""
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float) and 0 < abs(value) < 0.001:
        return f"{value:.1e}"
    return value if isinstance(value, str) else figure(value)


@register.filter
def is_text(value: Any) -> bool:
    return isinstance(value, str | bool)


@register.filter
def as_error(error: float | None, classifies: bool) -> str:
    return f"{error:.0%}" if classifies and error is not None else figure(error)


@register.filter
def headings(table: dict[str, Any]) -> list[tuple[str, bool]]:
    """Each column's name, and whether it holds numbers."""
    return [
        (name, not any(is_text(row[at]) for row in table["rows"])) for at, name in enumerate(table["columns"])
    ]
