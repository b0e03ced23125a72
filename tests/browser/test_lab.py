"""A researcher's way through a study, on the real server and workers."""

import http.client
import os
import re
import subprocess
from urllib.parse import urlsplit

import polars as pl
import pytest
from playwright.sync_api import expect

from benchmarks.harness import ROOT
from readsense_site.people.accounts import sign_in_link
from readsense_site.people.api_tokens import replace_api_token
from tests.browser.accessibility import faults
from tests.lab_world import asc, fixation_table, new_study, png, simulated_files, zipped

# The first analysis compiles its kernels.
WORK_MS = 120_000


@pytest.fixture
def open_page(browser, site, world):
    contexts = []

    def open_page(**options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.goto(sign_in_link(world.researcher))
        return page

    yield open_page
    for context in contexts:
        context.close()


def drop(page, *paths):
    """As from the desktop, which is the only way that a folder can be dropped."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 300, "data": data})


def test_from_a_dropped_folder_to_a_scan_path_and_an_export(open_page, tmp_path):
    (folder := tmp_path / "study").mkdir()
    others = {
        "tides.png": png(1280, 800),
        "raw.edf": b"SR_RESEARCH_1000FILE\n\0",
        "own.csv": fixation_table("ann"),
    }
    for name, content in (simulated_files() | others).items():
        (folder / name).write_bytes(content)
    page, errors = open_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto("/studies/")
    page.get_by_role("button", name="Create your first study").click()
    page.get_by_label("Study title").fill("Passages")
    page.get_by_role("button", name="Create study").click()
    expect(page.get_by_text("Drop files")).to_be_visible()

    drop(page, folder)
    expect(page.get_by_text("Added 9 files.")).to_be_visible()
    expect(page.locator(".lead")).to_contain_text(
        "with 2 recordings. 1 file could not be read", timeout=WORK_MS
    )
    expect(page.get_by_role("row", name="study/raw.edf")).to_contain_text(re.compile("edf2asc", re.I))
    drop(page, folder)
    expect(page.get_by_text("Added 0 files. The study had 9 already.")).to_be_visible()

    page.get_by_role("link", name="Choose columns").first.click()
    visited = [page.url]
    page.get_by_label("Participant", exact=True).select_option("who")
    page.get_by_label("Unit of time").select_option("ms")
    page.get_by_label("Unit of x and y").select_option("px")
    page.get_by_label("y", exact=True).select_option("x")
    page.get_by_role("button", name="Read the table").click()
    expect(page.get_by_role("alert")).to_contain_text("used for two things")
    assert faults(page) == []
    page.get_by_label("y", exact=True).select_option("y")
    page.get_by_role("button", name="Read the table").click()
    visited.append(page.url)
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("No flag", exact=True)).to_have_count(3, timeout=WORK_MS)
    visited.append(page.url)

    page.get_by_role("button", name="Answer: How large was the screen").click()
    visited.append(page.url)
    page.get_by_label("Detector").select_option("device")
    page.get_by_role("button", name="Save and analyse again").click()
    page.get_by_role("link", name="sim01").click()
    expect(page.get_by_text("Detector: The device's own events")).to_be_visible(timeout=WORK_MS)
    visited.append(page.url)
    page.get_by_role("link", name="See the first scan path").click()
    expect(page.locator("[data-chart=signal] .scatterlayer .trace").first).to_be_visible()
    expect(page.locator("svg.screen > image[href*=pictures]")).to_have_count(2)
    drawn = page.locator(".dots circle").count()
    visited.append(page.url)

    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Fixations as CSV").click()
    fixations = pl.read_csv(download.value.path(), infer_schema_length=None)
    assert len(fixations.filter(participant="sim01", trial_index=0)) == drawn > 20

    page.set_viewport_size({"width": 390, "height": 800})
    tabs = ("export/", "indicators/", "texts/", "participants/", "settings/")
    for url in [*visited, f"{visited[0]}?kind=nirs"] + [visited[2] + tab for tab in tabs]:
        page.goto(url)
        assert faults(page) == [], url
    assert errors == []


def test_files_upload_without_javascript(open_page, world):
    study, page = new_study(world), open_page(java_script_enabled=False)
    page.goto(f"/studies/{study.pk}/files/")
    page.get_by_label("Files or a zip").set_input_files(
        {"name": "a.asc", "mimeType": "text/plain", "buffer": asc()}
    )
    page.get_by_role("button", name="Upload").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="a.asc").click()
    assert download.value.path().read_bytes() == asc()


def test_a_large_upload_is_refused_before_its_body_arrives(site, world):
    study = new_study(world)

    def status(path, user=None, size=2**30):
        connection = http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=20)
        token = {"Authorization": f"Bearer {replace_api_token(user)}"} if user else {}
        connection.request("POST", path, b"x", {"Content-Length": str(size), **token})
        return connection.getresponse().status

    api = f"/api/studies/{study.pk}/uploads/"
    assert status(api) == status(f"/studies/{study.pk}/files/add/") == 401
    assert status(api, world.other_researcher) == 404
    assert status(api, world.researcher, size=3 * 2**30) == 413


def test_the_guides_script_works(site, world, tmp_path):
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs/eye-tracking.md").read_text(), re.DOTALL)[1]
    (tmp_path / "recordings.zip").write_bytes(zipped({"a.asc": asc()}))
    environment = os.environ | {
        "SITE": site.url,
        "TOKEN": replace_api_token(world.researcher),
        "no_proxy": "*",
    }
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, check=True, timeout=WORK_MS / 1000)
    assert pl.read_csv(tmp_path / "trials.csv")["param_detector"].to_list() == ["ivt"] * 4
