"""A lab participant becomes a student's profile, and stops being one."""

from playwright.sync_api import expect

from benchmarks.site import eventually
from readsense_site.lab import uploads
from readsense_site.lab.models import GazeResult
from readsense_site.lab.progress import progress
from tests.browser.accessibility import faults
from tests.lab_world import asc, new_study
from tests.profile_world import estimate_ability


def test_link_agree_see_and_withdraw(site, world, new_tab, tmp_path):
    study = new_study(world)
    (recording := tmp_path / "sim01.asc").write_bytes(asc())
    with recording.open("rb") as file:
        uploads.receive(study, [(recording.name, file)])
    course = f"{site.url}/courses/{world.course.pk}"
    instructor, researcher, student = map(new_tab, (world.instructor, world.researcher, world.student))

    instructor.goto(f"{course}/settings/")
    instructor.get_by_role("link", name="Let a study in").click()
    instructor.get_by_role("button", name="Invite a study").click()
    researcher.goto(instructor.locator(".copyable code").inner_text())
    researcher.get_by_role("button", name="Link this study").click()
    eventually(lambda: GazeResult.objects.exists() and not progress(study).is_busy, timeout_s=180)
    estimate_ability(study)
    student.goto(f"{course}/")
    instructor.goto(student.url)
    class_list = instructor.context.new_page()
    class_list.goto(f"{course}/students/")

    researcher.get_by_label("Participant code").fill("sim01")
    researcher.get_by_label("Student number, login or address").fill("student@example.org")
    researcher.get_by_role("button", name="Preview the link").click()
    expect(researcher.get_by_text("Nothing is saved yet")).to_be_visible()
    assert faults(researcher) == []
    researcher.get_by_role("button", name="Link and ask 1 student").click()
    expect(researcher.get_by_text("Not shared")).to_be_visible()

    # From here on, the instructor's two pages are never reloaded.
    expect(student.get_by_text("Share your lab results?")).to_be_visible(timeout=30_000)
    assert faults(student) == []
    expect(instructor.get_by_text("Lab eye tracking")).to_have_count(0)
    student.get_by_role("button", name="Share these lab results").click()
    for tab in (instructor, student, class_list):
        expect(tab.get_by_text("± 4.25")).to_be_visible(timeout=30_000)
    for tab in (instructor, student):
        expect(tab.get_by_role("cell", name="Fixation duration (ms)")).to_be_visible()
        expect(tab.locator(".screen circle").first).to_be_visible()

    student.get_by_role("button", name="Stop sharing these lab results").click()
    for tab in (instructor, student, class_list):
        expect(tab.get_by_text("± 4.25")).to_have_count(0, timeout=30_000)
        expect(tab.locator(".screen, .ranges")).to_have_count(0)
