from typing import Any

from django import template
from django.conf import settings
from django.forms import Form

register = template.Library()


@register.inclusion_tag("people/oidc_button.html")
def oidc_button(next_path: str | None = None, connect: bool = False) -> dict[str, Any]:
    """Nothing, on a site with no provider."""
    provider = {"name": settings.OIDC_NAME, "provider_id": settings.OIDC_PROVIDER_ID}
    return {**provider, "next": next_path or "", "connect": connect}


@register.filter
def in_our_style(form: Form) -> Form:
    """allauth's labels are in title case, and its placeholders repeat them."""
    for field in form:
        field.label = field.label.capitalize()
        field.field.widget.attrs.pop("placeholder", None)
    return form
