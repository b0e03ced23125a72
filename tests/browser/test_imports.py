"""Imports, with the pages that only a POST shows."""

from django.urls import reverse
from playwright.sync_api import expect

from readsense_site.people.accounts import sign_in_link
from readsense_site.rosters.models import Entry, MailedLink
from tests.browser.accessibility import check_route, faults
from tests.lab_world import new_study
from tests.profile_world import admit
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


def test_previews_and_refusals_say_what_happened_fit_a_phone_and_are_accessible(site, world, new_tab):
    study, errors = new_study(world), []
    study.participants.create(code="P01")
    admit(world.course, study)
    course, lab = f"{site.url}/courses/{world.course.pk}", f"{site.url}/studies/{study.pk}"
    phone = {"viewport": {"width": 390, "height": 800}}
    instructor, researcher = (new_tab(user, phone) for user in (world.instructor, world.researcher))
    for tab in (instructor, researcher):
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))

    def press(tab, button, expected):
        tab.get_by_role("button", name=button).click()
        expect(tab.get_by_text(expected)).to_be_visible(timeout=60_000)
        tab.wait_for_load_state()
        assert faults(tab) == [], expected

    def choose(tab, text):
        tab.locator("[type=file]").last.set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )

    def send(tab, url, text, expected, button="Preview"):
        tab.goto(url)
        choose(tab, text)
        press(tab, button, expected)

    send(instructor, f"{course}/roster/", "x,y\n1,2", "Nothing was imported from a.csv. No column says who")
    send(instructor, f"{course}/roster/", f"{CLASS_LIST}Student,,,,\nC,classmate@example.org,,,", "1 unclear")
    instructor.goto(f"{course}/readings/")
    press(instructor, "Add reading", "Choose a file or paste text.")
    send(instructor, f"{course}/readings/", "\0", "a.csv could not be added", "Add reading")

    send(researcher, f"{lab}/models/", "participant,age,score\nP01,20,3\nP09,21,4", "1 of 2 people")
    researcher.get_by_label("Label", exact=True).select_option("age")
    press(researcher, "Save the table", "You changed the columns")
    press(researcher, "Save the table", "Label: age")
    send(researcher, f"{lab}/nirs/answers/", "who,trial,correct\nP09,1,maybe", "Say which column is which")
    researcher.get_by_label("Participant code").select_option("who")
    press(researcher, "Update the preview", "Row 2: “maybe”")
    links = "Code,Email\nP01,student@example.org\nP09,x@example.org"
    send(researcher, f"{lab}/students/", links, "1 of 2", "Preview the table")
    press(researcher, "Link and ask 1 student", "Linked 1 participant.")
    choose(researcher, "x" * (2**20 + 1))
    assert "larger than 1 MB" in researcher.locator("[type=file]").evaluate(
        "input => input.validationMessage"
    )
    assert errors == []
