"""Tabs, pagers and first steps, which many pages share."""

import re

import pytest
from django.urls import reverse

from readsense_site.people.accounts import sign_in_link
from readsense_site.readings.publishing import publish
from readsense_site.web.templatetags.ui import duration
from tests.world import publish_reading, read, run_jobs


def opened(client, url):
    return client.get(url, follow=True).text


def test_a_page_below_a_tab_marks_that_tab(client, world):
    page = publish_reading(world.course)
    client.force_login(world.instructor)
    for route, ids, tab in [
        ("dashboards:page", [page.pk], "Overview"),
        ("readings:edit", [page.pk], "Readings"),
        ("questions:page", [page.pk], "Questions"),
        ("rosters:roster", [], "Students"),
        ("teaching:levels", [], "Topics"),
        ("terms:copy", [], "Settings"),
    ]:
        shown = opened(client, reverse(route, args=[world.course.pk, *ids]))
        assert re.findall(r'aria-current="true">(\w+)', shown.partition("<main")[0]) == [tab]


def test_every_passage_of_a_long_reading_can_be_reached(client, world):
    text = "\n\n".join(f"Paragraph number {number} of many." for number in range(450))
    page = publish(world.course, "Long", text).page
    read(world.enrolment, page)
    run_jobs()
    client.force_login(world.instructor)
    url, onward, passages = reverse("dashboards:page", args=[world.course.pk, page.pk]), [""], []
    while onward:
        table = opened(client, url + onward[0]).partition('id="passages-list"')[2].partition("</section>")[0]
        passages += re.findall(r"Paragraph number [^<]+", table)
        onward = re.findall(r'href="([^"]+)">Next', table)
    assert passages == text.split("\n\n")


def test_a_sign_in_link_advises_a_password_until_there_is_one(client, world):
    assert "Set a password" in client.get(sign_in_link(world.instructor), follow=True).text
    world.instructor.set_password("long and unusual")
    world.instructor.save()
    shown = client.get(sign_in_link(world.instructor), follow=True).text
    assert "Your courses" in shown
    assert "Set a password" not in shown


def test_the_first_administrator_is_sent_to_invite_an_instructor(client, world):
    client.force_login(world.administrator)
    assert f'href="{reverse("operations:invite")}"' in opened(client, "/")


@pytest.mark.parametrize(("seconds", "shown"), [(0, "0 s"), (119.7, "2 min"), (121, "2 min 1 s")])
def test_durations_leave_out_zero_seconds(seconds, shown):
    assert duration(seconds).split() == shown.split()
