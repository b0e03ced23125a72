"""Anyone's HTML as a tree that holds no script, style or form."""

import re
from html.parser import HTMLParser
from itertools import accumulate
from xml.etree.ElementTree import Element, TreeBuilder

import nh3

from analytics.documents.limits import MAX_ELEMENTS, TOO_MANY_ELEMENTS
from analytics.errors import InputError

MAX_DEPTH = 200
HEADINGS = {f"h{level}" for level in range(1, 7)}
CONTAINERS = set(
    """div section article main aside header footer blockquote center
    ul ol li dl dt dd figure figcaption""".split()
)
TABLE_PARTS = set("caption thead tbody tfoot tr th td".split())
EMPTY = {"br", "hr", "img"}
INLINE = set(
    """a abbr b bdi cite code del em i ins kbd mark q rp rt ruby s samp small strong sub sup u var span
    math mi mn mo mtext mspace mrow mfrac msqrt mroot msub msup msubsup munder mover munderover mstyle
    mtable mtr mtd""".split()
)
DROPPED = set(
    "script style title noscript nav svg iframe object template button select textarea annotation".split()
)
ATTRIBUTES = {
    "*": {"id", "dir", "lang", "hidden"},
    "a": {"href", "name"},
    "img": {"src", "alt"},
    "ol": {"start", "type"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "math": {"display"},
}
# Tags that browsers never close by themselves.
NESTING = re.compile(r"<(/?)(?:div|section|article|blockquote|ul|ol|dl|table)[\s>]", re.IGNORECASE)
TOO_DEEP = f"The document's parts are nested more than {MAX_DEPTH} deep. Save it as PDF."


def safe_tree(html: str) -> Element:
    if html.count("<") > 2 * MAX_ELEMENTS:
        raise InputError(TOO_MANY_ELEMENTS)
    # Parsing takes time with the square of the depth, so this is asked first.
    steps = (-1 if slash else 1 for slash in NESTING.findall(html))
    if max(accumulate(steps, lambda depth, step: max(depth + step, 0), initial=0)) > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    parser = TreeParser()
    clean = nh3.clean(
        html,
        tags={"p", "pre", "table"} | HEADINGS | CONTAINERS | TABLE_PARTS | EMPTY | INLINE,
        clean_content_tags=DROPPED,
        attributes=ATTRIBUTES,
        attribute_filter=safe_value,
        url_schemes={"http", "https", "mailto", "data"},
    )
    parser.feed(f"<div>{clean}</div>")
    return parser.builder.close()


def safe_value(_tag: str, attribute: str, value: str) -> str | None:
    """Ids get a prefix, so that none can pass for one of the page around them."""
    if attribute in ("id", "name"):
        return f"in-{value}"
    if attribute == "href" and value.startswith("#"):
        return f"#in-{value[1:]}"
    if attribute == "href" and not value.lower().startswith(("http://", "https://", "mailto:")):
        return None
    return value


class TreeParser(HTMLParser):
    """For the sanitiser's output, in which every element is closed. Hidden elements are emptied."""

    def __init__(self) -> None:
        super().__init__()
        self.builder = TreeBuilder()
        self.depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.builder.start(tag, {name: value or "" for name, value in attrs})
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if tag in EMPTY:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        element = self.builder.end(tag)
        self.depth -= 1
        if "hidden" in element.attrib:
            element.clear()
            element.tag = "span"

    def handle_data(self, data: str) -> None:
        self.builder.data(data)
