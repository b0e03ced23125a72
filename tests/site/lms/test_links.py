import jwt
import pytest
from django.test import Client
from django.urls import reverse

from readsense_site.courses.deleting import delete_page
from readsense_site.courses.models import Role
from readsense_site.lti import keys
from readsense_site.lti.models import Context
from readsense_site.terms.copying import copy_course
from tests.lms import ADA, BEN, INSTRUCTOR, TEACHER, VOCABULARY, member, running_lms
from tests.world import publish_reading, read


def reply_to_choosing(lms, page, who=TEACHER):
    picker = lms.open(who, is_choosing=True)
    return picker.client.post(picker.request["PATH_INFO"], {"reading": page.pk})


@pytest.fixture
def page(course):
    return publish_reading(course)


@pytest.fixture
def item(lms, page):
    return lms.take_choice({"JWT": reply_to_choosing(lms, page).context["reply"]})


def opened_page(response):
    return response.resolver_match.kwargs.get("page_id")


def set_up(lms, who, code=None, **details):
    page = lms.open(who, **details)
    return page.client.post(page.request["PATH_INFO"], {"code": code} if code else {}, follow=True)


def test_a_link_opens_the_reading_for_a_student_and_its_results_for_staff(lms, page, item):
    assert set(item) == {"type", "title", "url", "custom", "window"}  # No line item for grades
    for who, route in [(ADA, "readings:read"), (TEACHER, "dashboards:page")]:
        for kept in (item, {"url": item["url"]}, {"url": "https://tool.example", "custom": item["custom"]}):
            claims = {"https://purl.imsglobal.org/spec/lti/claim/target_link_uri": kept["url"]}
            response = lms.open(who, item=kept, claims=claims)
            assert (response.resolver_match.view_name, opened_page(response)) == (route, page.pk)


def test_a_designer_may_choose_but_gets_no_place_and_nobody_chooses_from_another_course(lms, page, world):
    designer = member("d-1", "Dee", f"{VOCABULARY}membership#ContentDeveloper")
    response = reply_to_choosing(lms, page, designer)
    claims = jwt.decode(response.context["reply"], options={"verify_signature": False})
    assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == {"module": 7}
    assert (claims["iss"], claims["aud"]) == (lms.client_id, [lms.url])
    assert page.course.enrolments.count() == 1
    assert "_auth_user_id" not in response.client.session
    assert reply_to_choosing(lms, publish_reading(world.course)).status_code == 302


def test_our_key_rotates_and_a_reply_on_its_way_stays_valid(lms, page):
    before = reply_to_choosing(lms, page).context["reply"]
    keys.rotate()
    after = reply_to_choosing(lms, page).context["reply"]
    lms.tool_keys = Client().get(reverse("lti:keys")).json()
    assert jwt.get_unverified_header(before)["kid"] != jwt.get_unverified_header(after)["kid"]
    assert lms.take_choice({"JWT": before}) == lms.take_choice({"JWT": after})
    assert all("d" not in key for key in lms.tool_keys["keys"])
    keys.rotate()
    lms.tool_keys = Client().get(reverse("lti:keys")).json()
    with pytest.raises(Exception, match="Unable to find public key"):
        lms.take_choice({"JWT": before})


@pytest.mark.parametrize("history", ["c-0,c-1", "$Context.id.history"])
def test_after_a_course_copy_the_link_opens_a_copy_with_its_data_apart(lms, course, page, item, history):
    page.questions.create(block=page.blocks.last(), text="Why?", choices=["Moon", "Wind"], right_choice=0)
    lms.open(ADA, item=item)
    read(course.enrolments.get(role=Role.STUDENT), page)
    details = {"course": "c-2", "item": item, "custom": {"context_history": history}}
    opened = {opened_page(lms.open(who, **details)) for who in (BEN, ADA, TEACHER)}
    copy = Context.objects.get(lms_id="c-2").course.pages.get()
    assert opened == {copy.pk} != {page.pk}
    assert (copy.reading.html, copy.questions.get().block.page) == (page.reading.html, copy)
    assert (copy.visits.count(), page.visits.count(), course.enrolments.count()) == (0, 1, 2)
    assert not copy.course.enrolments.filter(shares_activity=True).exists()
    delete_page(copy)
    assert "has been deleted" in lms.open(BEN, **details).text
    assert opened_page(lms.open(ADA, item=item)) == page.pk


def test_a_course_that_was_copied_here_keeps_its_one_copy(lms, course, item, world):
    copy = copy_course(course, "Next term", world.instructor.person)
    details = {"course": "c-2", "item": item, "custom": {"context_history": ""}}
    response = set_up(lms, TEACHER, copy.invitations.create().code, **details)
    assert opened_page(response) == copy.pages.get().pk


def test_an_unrelated_course_or_platform_cannot_pull_a_reading(lms, page, item):
    stranger = member("t-2", "Sam", INSTRUCTOR)
    unrelated = {"course": "c-7", "custom": {"context_history": ""}}
    assert opened_page(set_up(lms, stranger, item=item, **unrelated)) is None
    assert opened_page(lms.open(stranger, course="c-7", custom={"reading": str(page.pk)})) is None
    assert lms.open(ADA, item=item, **unrelated | {"course": "c-8"}).status_code == 403
    with running_lms() as other:
        other.register()
        assert opened_page(set_up(other, TEACHER, item=item, custom={"context_history": "c-1"})) is None
    assert [context.course.pages.count() for context in Context.objects.order_by("pk")] == [1, 0, 0]
