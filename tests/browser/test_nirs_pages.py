"""A researcher goes from files to a report, in a real browser with real workers."""

from playwright.sync_api import expect

from benchmarks.site import eventually
from readsense_site.jobs import outbox
from readsense_site.jobs.models import Job
from readsense_site.nirs.models import Step
from readsense_site.nirs.runs import STEP_JOB
from readsense_site.nirs.trials import study_signals
from readsense_site.people.accounts import sign_in_link
from tests.browser.accessibility import faults
from tests.lab_world import new_study
from tests.nirs_world import simulated_files

PATIENCE_MS = 120_000


def look(page, name, charts=0):
    expect(page.locator(".js-plotly-plot .main-svg:first-child")).to_have_count(charts, timeout=PATIENCE_MS)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert faults(page) == [], name
    page.set_viewport_size({"width": 1280, "height": 800})


def test_from_upload_to_report_through_a_cancel_and_a_killed_worker(site, world, browser):
    recordings, table = simulated_files()
    page, errors = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))

    def go(name):
        page.get_by_role("link", name=name, exact=True).first.click()

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def sees(text):
        expect(page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)

    def files(contents):
        return [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in contents.items()]

    study = new_study(world)
    page.goto(sign_in_link(world.researcher))
    page.goto(f"{site.url}/studies/{study.pk}/files/")
    page.locator("input[type=file]").first.set_input_files(files(recordings))
    eventually(lambda: len(study_signals(study)) == 4, PATIENCE_MS / 1000)
    go("Channels")
    sees("None of the 2 channels shows a fault")
    look(page, "channels", 1)

    go("Trials")
    page.get_by_role("checkbox", name="Marker 1").check()
    page.get_by_label("It ends at").select_option("2")
    press("Save and apply")
    sees("20 usable trials")

    go("Answers")
    page.locator("input[type=file]").set_input_files(files({"answers.csv": table}))
    press("Preview")
    sees("20 of 20 rows match")
    look(page, "preview")
    press("Save the answers")
    look(page, "answers")
    go("Trials")
    look(page, "trials", 2)

    go("Runs")
    page.get_by_label("Label each text by").select_option("answer")
    page.get_by_text("What to search").click()
    look(page, "runs")
    # Held still, so that the run cannot end before it is cancelled.
    eventually(lambda: not Job.objects.exists())
    workers = site.children("worker", "long")
    for worker in workers:
        worker.suspend()
    press("Start the run")
    sees("Decomposing the trials")
    look(page, "running")
    press("Cancel")
    sees("Cancelled")
    press("Resume")
    for worker in workers:
        worker.resume()
    eventually(lambda: Step.objects.filter(is_done=True).exists())
    for worker in workers:
        worker.kill()
    outbox.pending(STEP_JOB).update(lease_until_s=0)  # as they would run out in 20 seconds
    sees("On people it never saw")
    look(page, "report", 4)

    go("Overview")
    sees("See run 1")
    look(page, "overview")
    go("P01")
    look(page, "recording", 1)
    go("Trial 2")
    sees("as a SAX string")
    look(page, "trial", 2)
    assert errors == []
