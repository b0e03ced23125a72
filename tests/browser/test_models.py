"""A researcher goes from a table to estimates for new people, in a real browser with real workers."""

from playwright.sync_api import expect

from readsense_site.people.accounts import sign_in_link
from tests.browser.accessibility import faults
from tests.lab_world import new_study
from tests.models_world import feature_table

PATIENCE_MS = 120_000


def test_from_choosing_through_training_and_the_report_to_applying(site, world, browser):
    study, page, errors = new_study(world), browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: errors.append(error))

    def go(name):
        page.get_by_role("link", name=name, exact=True).first.click()

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def import_features(name, content):
        go("Models")
        page.get_by_label("A CSV or Excel file").set_input_files(
            {"name": name, "mimeType": "", "buffer": content}
        )
        page.get_by_label("Features of each trial").check()
        press("Preview")
        expect(page.get_by_text("Nothing is saved yet")).to_be_visible()
        assert faults(page) == []
        press("Save the table")

    page.goto(sign_in_link(world.researcher))
    page.goto(f"{site.url}/studies/{study.pk}/")
    import_features("first.csv", feature_table())
    go("Reading ability")
    press("Train")
    expect(page.get_by_text("The model has signal.")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.get_by_role("row", name="The mean")).to_be_visible()
    expect(page.locator("[data-chart]:not(:has(.main-svg))")).to_have_count(0, timeout=PATIENCE_MS)

    import_features("later.csv", feature_table(5, "N"))
    go("Reading ability: score")
    page.get_by_label("Apply it to the people in").select_option(label="Features in later.csv (Reading)")
    press("Apply")
    expect(page.get_by_text("5 people have")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.get_by_role("row", name="N03")).to_contain_text("New")
    assert faults(page) == []
    page.close()
    assert errors == []
