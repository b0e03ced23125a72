from django import template

register = template.Library()

LONGEST_WORD = 20


@register.filter
def excerpt(text: str, characters: int) -> str:
    """The text's start, cut between words where its script has spaces."""
    if len(text) <= characters:
        return text
    space = text.rfind(" ", max(characters - LONGEST_WORD, 1), characters + 1)
    return text[: space if space > 0 else characters].rstrip(",.;:") + "…"
