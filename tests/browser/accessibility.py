"""What no page may have: a serious fault by axe-core, or a width that scrolls sideways."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from django.urls import resolve

from benchmarks.harness import ROOT

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
SERIOUS_FAULTS = """async () => (await axe.run({iframes: false, resultTypes: ["violations"]})).violations
    .filter((fault) => ["serious", "critical"].includes(fault.impact))
    .map((fault) => `${fault.id}: ${fault.nodes[0].html.slice(0, 150)}`)"""
IS_TOO_WIDE = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


def faults(page):
    """Of a tab or a frame."""
    page.evaluate(AXE)
    return page.evaluate(SERIOUS_FAULTS) + ["wider than the screen"] * page.evaluate(IS_TOO_WIDE)


def check_route(route, page):
    """For a page that only a longer journey reaches. test_demo.py counts its route as checked."""
    page.wait_for_load_state()
    assert resolve(urlsplit(page.url).path).view_name == route
    assert faults(page) == []


def routes_checked_on_journeys():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    return set(re.findall(r'check_route\("([\w:]+)"', tests))
