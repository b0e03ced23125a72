"""An instructor's week, from an empty site to knowing what to do next."""

import re

from playwright.sync_api import expect

from benchmarks.readings.samples import printed
from tests.browser.snippet.fixtures import PHONE

expect.set_options(timeout=60_000)

ROSTER = """First name,Last name,Email address,Section
Ann,Careful,ann@example.org,Monday
Bo,Hasty,bo@example.org,Monday
Cy,Mobile,cy@example.org,Friday
Di,Private,di@example.org,Friday
"""
# One to a page. Each has about 20 words, so 2 s on it counts as reading.
PARAGRAPHS = [
    "Tides rise and fall twice a day on most coasts, and sailors have planned their trips by them for ages.",
    "The moon pulls harder on the near side of the earth than on its centre, and so raises a bulge.",
    "A second bulge forms on the far side, where the pull is weakest and the water is left slightly behind.",
    "Narrow bays can funnel the rising water, so that it climbs far higher there than it would at open sea.",
    "Spring tides come when the sun and the moon line up, which happens at every new moon and full moon.",
    "Tables of the tides are worked out years ahead, from the motions of the sky and the logs of each port.",
]
QUESTIONS = {
    2: ("What raises the bulge?", "The moon", "The wind"),
    5: ("When do spring tides come?", "At new and full moon", "In spring"),
}
SCROLL_THROUGH = """async (stays) => {
  const blocks = document.querySelectorAll("[data-readsense-block]");
  for (const [index, stayMs] of stays.entries()) {
    blocks[index].scrollIntoView({block: "center"});
    await new Promise((resolve) => setTimeout(resolve, stayMs));
  }
}"""


def press(tab, name, role="button"):
    tab.get_by_role(role, name=name, exact=True).click()


def import_roster(tab):
    """Returns each student's personal code."""
    press(tab, "Students", "link")
    tab.get_by_role("link", name="Import a roster").first.click()
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    tab.get_by_label("Roster, gradebook or quiz report").set_input_files(file)
    press(tab, "Preview")
    expect(tab.get_by_text("4 new")).to_be_visible()
    press(tab, "Import")
    tab.get_by_role("link", name="Hand out 4 personal codes").click()
    tab.locator(".slip").first.wait_for()
    return {
        slip.locator("strong").inner_text(): slip.locator("code").inner_text()
        for slip in tab.locator(".slip").all()
    }


def upload_reading(tab, browser):
    """Returns the link to post."""
    html = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
    pdf = printed(browser, html, "p {font-size: 20pt} p + p {break-before: page}")
    press(tab, "Readings", "link")
    tab.get_by_label("File").set_input_files(
        {"name": "Tides.pdf", "mimeType": "application/pdf", "buffer": pdf}
    )
    press(tab, "Add reading")
    return tab.locator(".copyable code").inner_text()


def add_questions(tab):
    tab.get_by_role("link", name="Add questions to").click()
    for number, (text, right, wrong) in QUESTIONS.items():
        press(tab, f"Add a question to paragraph {number}", "link")
        tab.get_by_label("Question", exact=True).fill(text)
        tab.get_by_label("Choice 1", exact=True).fill(wrong)
        tab.get_by_label("Choice 2", exact=True).fill(right)
        tab.get_by_label("Choice 2 is right").check()
        press(tab, "Save the question")
    expect(tab.get_by_text("2 questions")).to_be_visible()


def arrive(tab, link, code, choice):
    tab.goto(link)
    tab.get_by_label("Personal code").fill(code)
    press(tab, "Use my code")
    press(tab, choice)
    tab.get_by_role(
        "button", name=f"ReadSense: {'Recording' if choice == 'Agree' else 'Not recording'}"
    ).wait_for()
    return tab


def rate_and_answer(tab, rating, *choices):
    press(tab, "Questions (2)")
    tab.get_by_role("button", name=rating).click()
    for choice in choices:
        tab.get_by_label(choice).check()
    press(tab, "Send answers")
    return tab.get_by_role("heading", name="You got").inner_text()


def test_the_first_screen_tells_three_readers_apart_and_never_shows_a_fourth_as_idle(
    site, world, browser, new_tab
):
    teacher = new_tab(world.instructor)
    press(teacher, "New course", "button")
    teacher.get_by_label("Title").fill("Oceans")
    press(teacher, "Create course")
    codes = import_roster(teacher)
    link = upload_reading(teacher, browser)
    add_questions(teacher)
    press(teacher, "Overview", "link")

    ann = arrive(new_tab(), link, codes["Ann Careful"], "Agree")
    ann.evaluate(SCROLL_THROUGH, [3000] * 6)
    assert rate_and_answer(ann, "part of it", "The moon", "In spring") == "You got 1 of 2 right"

    bo = arrive(new_tab(), link, codes["Bo Hasty"], "Agree")
    bo.evaluate(SCROLL_THROUGH, [800, 150, 150, 150, 150, 1000])
    assert rate_and_answer(bo, "everything", "The wind", "In spring") == "You got 0 of 2 right"

    phone = new_tab(screen=PHONE)
    # As large text, so short a reading would fit on one screen.
    phone.add_init_script('localStorage.setItem("readsense:layout", "pages")')
    cy = arrive(phone, link, codes["Cy Mobile"], "Agree")
    cy.evaluate(SCROLL_THROUGH, [4000])
    assert rate_and_answer(cy, "gave up", "The moon", "In spring") == "You got 1 of 2 right"

    di = arrive(new_tab(), link, codes["Di Private"], "No thanks")
    expect(di.get_by_text("Spring tides come")).to_be_attached()
    assert rate_and_answer(di, "unclear", "The moon", "At new and full moon") == "You got 2 of 2 right"

    # The first screen has been open all along, and has followed by itself.
    def says(question, *parts):
        for part in parts:
            expect(teacher.get_by_role("region", name=question)).to_contain_text(part)

    says(
        "Did they read it?",
        "3 of 4 opened it, 2 reached the end, and 4 answered.",
        "There is no reading data for 1, of whom 1 answered.",
    )
    says("What should I teach again?", "“Spring tides come", "3 of 4 missed its question")
    says("Skipped or misunderstood?", "1 never reached it", "2 passed it too fast", "1 spent time on it")
    says(
        "Whom should I contact?",
        "2 students",
        "Bo Hasty Felt sure, but got 2 of 2 wrong. Spent",
        "Cy Mobile Said “I gave up”. Stopped",
    )
    says("Was it too long", "1 of 3 readers stopped early")
    expect(teacher.get_by_text("Di Private")).to_have_count(0)

    press(teacher, "Skipped or misunderstood?", "link")
    rows = teacher.locator("section", has_text="When do spring tides come?").locator("tbody tr")
    expect(rows).to_contain_text(
        [re.compile(row, re.DOTALL) for row in ("Ann.*Spent", "Bo.*Was sure.*too fast", "Cy.*Never reached")]
    )
    teacher.go_back()
    press(teacher, "Did they read it?", "link")
    expect(teacher.get_by_role("row", name="Di Private").get_by_role("cell")).to_have_text(
        ["Di Private", "No data", "4 of 5", "2 of 2"]
    )

    press(cy, "Back to the reading")
    cy.get_by_role("link", name="Oceans").click()
    expect(cy.get_by_text("They are told: Said “I gave up”.")).to_be_visible()
    cy.get_by_role("link", name="Spring tides come").click()
    expect(cy.locator(":target")).to_contain_text("Spring tides come")
    expect(cy.locator(":target")).to_be_in_viewport()
