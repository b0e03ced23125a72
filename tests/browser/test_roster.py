from django.urls import reverse
from playwright.sync_api import expect

from readsense_site.people.accounts import sign_in_link
from readsense_site.rosters.models import Entry, MailedLink
from tests.browser.accessibility import check_route
from tests.roster_world import CLASS_LIST
from tests.world import COURSE_SITE


def test_a_listed_student_signs_in_to_the_pop_up_by_code_and_sees_their_score(site, world, browser):
    staff = browser.new_page()
    staff.goto(sign_in_link(world.instructor))
    staff.goto(site.url + reverse("dashboards:students", args=[world.course.pk]))
    staff.get_by_text("Roster and scores").click()
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": CLASS_LIST.encode()}
    staff.get_by_label("Roster, gradebook or quiz report").set_input_files(file)
    staff.get_by_role("button", name="Preview").click()
    staff.get_by_label("Bo Lund").uncheck()
    staff.get_by_role("button", name="Import").click()
    staff.get_by_role("link", name="Hand out 1 personal code").click()
    code = staff.locator(".slip code").inner_text()

    student = browser.new_page()
    student.goto(f"{site.url}{reverse('tracking:sign_in')}?course={world.course.key}&origin={COURSE_SITE}")
    student.get_by_label("Personal code").fill(code)
    student.get_by_role("button", name="Use my code").click()
    expect(student.get_by_role("heading", name="Continue as Ada Roe?")).to_be_visible()
    student.goto(site.url + reverse("dashboards:course", args=[world.course.pk]))
    expect(student.get_by_role("row", name="Essay 17 of 20")).to_be_visible()

    Entry.objects.update(address="ada@example.org")
    link = MailedLink.objects.create(address="ada@example.org")
    student.goto(site.url + reverse("rosters:open_link", args=[link.code]))
    check_route("rosters:open_link", student)
    student.get_by_role("button", name="Use an account with a password").click()
    student.get_by_role("button", name="Create an account").wait_for()
    check_route("rosters:finish", student)
