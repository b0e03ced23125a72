"""Tags and filters that every template has."""

from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html

from readsense_site.web.charts import Figure

register = template.Library()


@register.inclusion_tag("web/chart.html")
def chart(name: str, figure: Figure, description: str) -> dict[str, Any]:
    """A Plotly figure. `name` is unique on the page; `description` is what a screen reader says."""
    return {"name": name, "figure": figure, "description": description}


@register.inclusion_tag("web/copy.html")
def copyable(label: str, text: str) -> dict[str, str]:
    return {"label": label, "text": text}


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, route: str, *arguments: object) -> str:
    url = reverse(route, args=arguments)
    current = "page" if context.request.path == url else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.simple_tag(takes_context=True)
def column(context: template.RequestContext, label: str, field: str, align: str = "") -> str:
    """A heading that sorts the page's `listing`."""
    sort = context["listing"].sort
    query = context.request.GET.copy()
    query.pop("page", None)
    query["sort"] = f"-{field}" if sort == field else field
    order = {field: "ascending", f"-{field}": "descending"}.get(sort, "none")
    heading = '<th scope="col" class="{}" aria-sort="{}"><a href="?{}">{}</a></th>'
    return format_html(heading, align, order, query.urlencode(), label)


@register.simple_block_tag(takes_context=True)
def listed(
    context: template.Context, content: str, heading: str, style: str = "", search: bool = True
) -> str:
    """Around the head and body of a table of the page's `listing`: its heading, search box and pager."""
    with context.push(table=content, heading=heading, style=style, may_search=search):
        return template.Engine.get_default().get_template("web/listed.html").render(context)


@register.simple_tag
def can_send_mail() -> bool:
    return settings.CAN_SEND_MAIL


@register.simple_tag
def may_infer() -> bool:
    return settings.INFERENCE_ALLOWED


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    minutes, seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}\xa0h\xa0{minutes % 60}\xa0min"
    return f"{minutes}\xa0min\xa0{seconds}\xa0s" if minutes else f"{seconds}\xa0s"


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.simple_tag
def share_bar(share: float | None) -> str:
    if share is None:
        return "–"
    return format_html('<span class="share" style="--share: {0}">{0}</span>', percent(share))


@register.filter
def blank_words(count: int) -> str:
    """Filler that takes the room of unknown text."""
    return "xxxxx " * min(max(count, 1), 400)
