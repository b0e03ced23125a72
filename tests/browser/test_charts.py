"""What stands in a chart's place until it is drawn."""

from django.urls import reverse

from readsense_site.people.accounts import sign_in_link
from tests.world import agree, publish_reading, read, run_jobs

STAND_IN = "chart => getComputedStyle(chart, '::before').content"


def test_a_chart_that_cannot_be_loaded_says_so(browser, site, world):
    read(agree(world.enrolment), publish_reading(world.course))
    run_jobs()
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/*plotly*", lambda route: route.abort())
        page.goto(sign_in_link(world.instructor))
        page.goto(site.url + reverse("dashboards:student", args=[world.course.pk, world.enrolment.pk]))
        page.locator(".no-charts").wait_for()
        assert "could not be loaded" in page.locator("[data-chart]").first.evaluate(STAND_IN)
