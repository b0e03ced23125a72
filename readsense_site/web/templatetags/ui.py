"""Tags and filters that every template has."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

from django import template
from django.conf import settings
from django.core.paginator import Paginator
from django.template.defaultfilters import truncatechars
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from readsense_site.web.charts import Figure
from readsense_site.web.listing import Listing

FEW = 12

register = template.Library()


@register.inclusion_tag("web/chart.html")
def chart(name: str, figure: Figure, description: str) -> dict[str, Any]:
    """A Plotly figure. `name` is unique on the page; `description` is what a screen reader says."""
    return {"name": name, "figure": figure, "description": description}


@register.inclusion_tag("web/copy.html")
def copyable(label: str, text: str) -> dict[str, str]:
    return {"label": label, "text": text}


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, route: str, *arguments: object, holds: str = "") -> str:
    """`holds` names the other routes, or whole namespaces, whose pages lie under this tab."""
    match = context.request.resolver_match
    here = {match.view_name, match.namespace} if match else set()
    current = "page" if route in here else "true" if here & set(holds.split()) else "false"
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', reverse(route, args=arguments), current, label
    )


@register.simple_tag(takes_context=True)
def column(context: template.RequestContext, label: str, field: str, align: str = "") -> str:
    """A heading that sorts the page's `listing`."""
    sort = context["listing"].sort
    query = context.request.GET.copy()
    query.pop("page", None)
    query["sort"] = f"-{field}" if sort == field else field
    order = {field: "ascending", f"-{field}": "descending"}.get(sort, "none")
    heading = '<th scope="col" class="{}" aria-sort="{}"><a href="?{}#page-list">{}</a></th>'
    return format_html(heading, align, order, query.urlencode(), label)


@register.simple_block_tag(takes_context=True)
def listed(
    context: template.Context,
    content: str,
    heading: str,
    style: str = "",
    search: bool = True,
    csv: str = "",
    live: str = "",
) -> str:
    """Around the head and body of a table of the page's `listing`: its heading, search box and pager.

    `live` names the table as a live part. The search box stays outside it, so that typing is not lost.
    """
    with context.push(table=content, heading=heading, style=style, may_search=search, csv=csv, live=live):
        return template.Engine.get_default().get_template("web/listed.html").render(context)


@register.simple_block_tag
def file_field(content: str, label: str, max_bytes: int) -> str:
    """Around its help text. The browser refuses a larger file before sending it."""
    return render_to_string("web/file_field.html", {"help": content, "label": label, "max_bytes": max_bytes})


@register.simple_block_tag
def work(
    content: str,
    title: str,
    done: float = 0,
    total: int = 0,
    left_s: float | None = None,
    is_stopped: bool = False,
    error: str = "",
) -> str:
    """Around the buttons of slow work: how far it is, or why it failed. `done` is a share, or of `total`."""
    state = {"done": done, "total": total, "left_s": left_s, "is_stopped": is_stopped, "error": error}
    return render_to_string("web/work.html", {"buttons": content, "title": title, **state})


@register.simple_tag(takes_context=True)
def second_listing(context: template.RequestContext, rows: Sequence[Any], key: str, per_page: int) -> Listing:
    """Pages `rows` by a query parameter of their own, so that the page's main listing keeps its place."""
    return Listing(Paginator(rows, per_page).get_page(context.request.GET.get(key)), "", "", key)


@register.simple_tag(takes_context=True)
def page_link(context: template.RequestContext, number: int) -> str:
    key, query = context["listing"].page_key, context.request.GET.copy()
    query[key] = str(number)
    return f"?{query.urlencode()}#{key}-list"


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
    if minutes:
        return f"{minutes}\xa0min\xa0{seconds}\xa0s" if seconds else f"{minutes}\xa0min"
    return f"{seconds}\xa0s"


@register.filter
def first_few(names: Collection[object]) -> str:
    shown = format_html_join(
        "; ", "<bdi>{}</bdi>", ([truncatechars(str(name), 60)] for name in islice(names, FEW))
    )
    return format_html("{} and {} more", shown, f"{len(names) - FEW:,}") if len(names) > FEW else shown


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
