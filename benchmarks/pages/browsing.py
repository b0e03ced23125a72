"""The slowest pages, the largest, and all with a chart, in a Chromium that has the site's scripts cached."""

from collections.abc import Mapping
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.harness import launch_chromium
from benchmarks.pages.calls import Caller
from benchmarks.pages.figures import Choice, Timing

SLOWEST = LARGEST = 3
LOADS = 3
# Usable: the page has loaded, the charts on its first screen are drawn, and a frame has been painted.
WAIT = """async (screens) => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const waiting = () => [...document.querySelectorAll("[data-chart]:not(:has(.main-svg))")].find(
        (chart) => chart.getBoundingClientRect().top < screens * innerHeight);
    while (waiting()) {
        if (screens > 1) waiting().scrollIntoView();
        await frame();
    }
    await frame();
    return performance.now() / 1000;
}"""


def time_heaviest(
    caller: Caller, routes: Mapping[Choice, Timing]
) -> tuple[dict[str, float], dict[str, float]]:
    """Seconds until each is usable, and until scrolling down has found every chart drawn."""
    pages = [choice for choice, timing in routes.items() if timing.is_page]
    slowest = sorted(pages, key=lambda choice: -routes[choice].median_ms)[:SLOWEST]
    largest = sorted(pages, key=lambda choice: -routes[choice].size_bytes)[:LARGEST]
    usable_s, drawn_s = {}, {}
    with sync_playwright() as playwright:
        tab = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 850})
        for choice in dict.fromkeys(
            [*slowest, *largest, *(each for each in pages if routes[each].has_chart)]
        ):
            cookie = caller.sessions[choice.role]
            tab.context.add_cookies([{"name": "sessionid", "value": cookie, "url": caller.site.url}])
            loads = []
            for _ in range(1 + LOADS):
                tab.goto("about:blank")
                tab.goto(caller.site.url + routes[choice].url)
                loads.append([tab.evaluate(WAIT, screens) for screens in (1, 1000)])
            usable_s[str(choice)], drawn_s[str(choice)] = map(median, zip(*loads[1:], strict=True))
    return usable_s, drawn_s
