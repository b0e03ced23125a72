import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from analytics.visit import Visit as Recording
from benchmarks.readings.samples import book, printed, sentences
from benchmarks.site import eventually
from readsense_site.people.accounts import sign_in_link
from readsense_site.readings.models import Reading
from readsense_site.readings.publishing import publish
from readsense_site.readings.uploads import submit
from readsense_site.tracking.models import Visit
from tests.browser.accessibility import faults
from tests.world import agree, read

PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
LINE_FAULTS = """() => [...document.querySelectorAll("#page-1 .layer span")].flatMap((line) => {
    const range = new Range();
    range.selectNodeContents(line);
    const [text, printed] = [range.getBoundingClientRect(), line.getBoundingClientRect()];
    return Math.abs(text.width - printed.width) > 0.04 * printed.width + 4 ? line.textContent : [];
})"""


@pytest.fixture
def open_tab(browser):
    def tab(user=None, **options):
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(90_000)
        if user:
            page.goto(sign_in_link(user))
        return page

    yield tab
    for context in browser.contexts:
        context.close()


def hosted(world, pdf):
    submit(world.course, ContentFile(pdf, "book.pdf"))
    return eventually(Reading.objects.first, 120)


def recording_with(wanted):
    def probe():
        visit = Visit.objects.filter(revision__gt=0).first()
        recording = visit and Recording.from_batches(visit.raw_batches())
        return recording if recording and wanted(recording) else None

    return eventually(probe)


def test_an_uploaded_pdf_reaches_a_newcomer_and_the_pointer_lands_on_the_printed_word(
    site, world, browser, open_tab
):
    body = f"<h1>Samples</h1><p>{sentences(4, 0)}<p>{sentences(4, 1)}<p>{'随机的样本，没有偏差。' * 9}"
    pdf = printed(browser, body, "body {columns: 2}")
    staff = open_tab(world.instructor)
    staff.goto(site.url + reverse("dashboards:course", args=[world.course.pk]))
    staff.get_by_role("link", name="Add a reading").click()
    staff.get_by_label("File").set_input_files(
        {"name": "Week_1.pdf", "mimeType": "application/pdf", "buffer": pdf}
    )
    staff.get_by_role("button", name="Add reading").click()

    student = open_tab()
    student.goto(staff.locator(".copyable code").inner_text())
    student.get_by_role("button", name="Create an account").click()
    for name, value in {"name": "Ada", "email": "ada@example.org", "password1": "a long pass phrase"}.items():
        student.fill(f"[name={name}]", value)
    student.keyboard.press("Enter")
    student.get_by_role("button", name="Join").click()
    student.get_by_role("button", name="Agree").click()
    student.get_by_role("button", name="ReadSense: Recording").wait_for()
    assert student.title().startswith("Week 1")
    assert student.evaluate(LINE_FAULTS) == []
    assert faults(student) == []

    stored = Reading.objects.get().versions.get().blocks()
    lines = [line.bounding_box() for line in student.locator(f"#{stored[1].author_id} span").all()]
    x, y = lines[1]["x"] + lines[1]["width"] / 2, lines[1]["y"] + lines[1]["height"] / 2
    recording = recording_with(
        lambda recording: len(recording.blocks) == len(stored) and recording.duration_ms > 1500
    )
    described = [(block.author_id, block.kind, block.level, block.words) for block in recording.blocks]
    assert described == [(block.author_id, block.kind, block.level, block.words) for block in stored]
    anchors = recording.locate(np.array([recording.duration_ms]), np.array([x]), np.array([y]))
    widths = [line["width"] for line in lines]
    assert anchors.block[0] == 1
    assert anchors.text_fraction[0] == pytest.approx((widths[0] + widths[1] / 2) / sum(widths), abs=0.02)

    student.locator(f"#{stored[1].author_id} span").first.dblclick(position={"x": 5, "y": 5})
    assert student.evaluate("getSelection().toString()") == stored[1].text.split()[0]


def test_a_phone_opens_a_book_at_a_paragraph_in_large_text_and_can_have_pages(site, world, browser, open_tab):
    reading = hosted(world, book(browser, 30))
    block = reading.versions.get().blocks()[-3]
    phone = open_tab(agree(world.enrolment).person.user, **PHONE)
    pictures = []
    phone.on("request", lambda request: request.url.endswith(".webp") and pictures.append(request.url))
    phone.goto(site.url + Reading.url_of(block))
    paragraph = phone.locator(f"#{block.author_id}")
    eventually(lambda: 0 <= paragraph.bounding_box()["y"] < 800)
    assert phone.get_by_label("Large text").is_checked()
    assert paragraph.evaluate("(element) => getComputedStyle(element).fontSize") == "18px"
    assert paragraph.inner_text() == block.text

    phone.get_by_text("Pages", exact=True).tap()
    phone.goto("about:blank")
    phone.goto(site.url + Reading.url_of(block))
    eventually(lambda: 0 < paragraph.bounding_box()["y"] < 800 and any("page-30" in url for url in pictures))
    assert phone.get_by_label("Pages").is_checked()
    assert not any("page-15" in url for url in pictures)


def test_heat_is_drawn_over_the_pages_near_the_view(site, world, browser, open_tab):
    reading = hosted(world, book(browser, 6))
    read(world.enrolment, reading.page)
    eventually(reading.page.summaries.filter(readers=1).exists, 120)
    staff = open_tab(world.instructor)
    staff.goto(site.url + reverse("dashboards:page", args=[world.course.pk, reading.pk]))
    frame = staff.frame_locator("[data-heat] iframe")
    for number in (1, 6):
        sheet = frame.locator(f"#page-{number}")
        assert number == 1 or not sheet.locator("img").get_attribute("src")
        sheet.evaluate("(sheet) => sheet.scrollIntoView()")
        sheet.locator("[data-readsense-heat]").first.wait_for(state="attached")
        eventually(lambda sheet=sheet: sheet.locator("img").evaluate("(picture) => picture.naturalWidth"))


def test_the_snippet_sees_a_flowing_reading_as_the_server_does(site, world, open_tab):
    text = "# A\n\nb *c*\n\n- d\n  - e\n\n> שתי מילים\n\n```\n" + "f " * 99 + "\n```\n\n|g|h|\n|-|-|\n|i|j|"
    reading = publish(world.course, "A", text)
    phone = open_tab(agree(world.enrolment).person.user, **PHONE)
    phone.goto(reading.share_link)
    seen = recording_with(lambda recording: recording.blocks).blocks
    assert [(block.author_id, block.kind, block.words) for block in seen] == [
        (block.author_id, block.kind, block.words) for block in reading.versions.get().blocks()
    ]
    assert faults(phone) == []
