import zipfile

from playwright.sync_api import expect

from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.people.models import Person
from readsense_site.tracking.models import Visit
from tests.browser.snippet.fixtures import PHONE, button, until

pytest_plugins = ["tests.browser.snippet.fixtures"]


def test_an_anonymous_reader_downloads_and_erases_their_data_from_the_panel(reader):
    reader.course.allows_anonymous = True
    reader.course.save()
    anonymous = enrol(reader.course, Person.objects.create(), Role.ANONYMOUS)
    reader.embed(anonymous)
    page = reader.new_page(**PHONE)
    page.goto(reader.host.url("article.html"))
    button(page, "Agree").click()
    until(page, lambda: Visit.objects.filter(batches__isnull=False).exists())
    button(page, "ReadSense: Recording").click()
    button(page, "Your data").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Download or erase your data").click()
    data = opened.value
    with data.expect_download() as download:
        data.get_by_role("button", name="Download it all").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert any(name.endswith("/viewport.csv") for name in archive.namelist())
    data.get_by_label("to confirm").fill("erase")
    data.get_by_role("button", name="Erase my data").click()
    expect(data.get_by_role("heading", name="Your data is erased")).to_be_visible()
    page.bring_to_front()
    page.mouse.move(50, 200, steps=20)
    page.mouse.wheel(0, 300)
    expect(button(page, "ReadSense: Not recording")).to_be_visible(timeout=30_000)
    assert not Visit.objects.exists()
