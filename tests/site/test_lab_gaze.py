import csv
import io
import re
import subprocess
import sys

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from analytics.gaze.indicators import MEASURES
from analytics.gaze.report import indicator_table
from readsense_site.lab import deleting
from readsense_site.lab.access import recordings_of
from readsense_site.lab.demo import create_demo_study
from readsense_site.lab.gaze import result_file
from readsense_site.lab.gaze.downloads import TABLES
from readsense_site.lab.mappings import remember_mapping
from readsense_site.lab.models import GazeResult, Trial
from readsense_site.people.api_tokens import replace_api_token
from tests.lab_world import (
    FIXATION_COLUMNS,
    add,
    add_mapped,
    asc,
    codes,
    fixation_table,
    new_study,
    png,
    simulated_files,
    states,
    word_table,
    zipped,
)
from tests.world import run_jobs

THRESHOLDS = {"peak_noises": 5, "ivt_deg_s": 30, "idt_deg": 1, "idt_window_ms": 80, "min_fixation_ms": 40}
FORM = {"detector": "auto", "eye": "auto", **THRESHOLDS}
SCREEN = {"width_px": 1000, "height_px": 500, "width_mm": 500, "height_mm": 250, "distance_mm": 600}


@pytest.fixture
def study(world):
    return new_study(world)


@pytest.fixture
def member(client, world):
    client.force_login(world.researcher)
    return client


@pytest.fixture
def api(world):
    return Client(
        headers={"Authorization": f"Bearer {replace_api_token(world.researcher)}"}, enforce_csrf_checks=True
    )


def table(client, study, name):
    return pl.read_parquet(client.get(f"/studies/{study.pk}/export/{name}.parquet").getvalue())


def test_a_study_gives_the_same_indicators_as_the_library(study, member, tmp_path):
    for name, content in simulated_files().items():
        (tmp_path / name).write_bytes(content)
    add(study, {"all.zip": zipped(simulated_files())})
    names = ["participant", "trial", *(measure.name for measure in MEASURES)]
    exported = table(member, study, "trials")
    assert exported.select(names).equals(indicator_table(sorted(tmp_path.glob("*.asc"))).select(names))
    assert exported["fixations_per_character"].null_count() == 0
    means = exported.group_by("participant", maintain_order=True).agg(pl.mean("fixation_duration_ms"))
    assert table(member, study, "participants")["fixation_duration_ms"].to_list() == pytest.approx(
        means[:, 1].to_list()
    )


def test_columns_are_asked_for_once_and_remembered(study, member):
    add(study, {"a.csv": fixation_table("ann"), "b.csv": fixation_table("bob")})
    assert set(states(study).values()) == {"needs_mapping"}
    url = f"/studies/{study.pk}/files/{study.uploads.first().pk}/columns/"
    assert member.get(url).context["form"].initial["duration"] == "dur"
    form = FIXATION_COLUMNS | {"device_class": "lab"}
    assert "Still needed: the unit of x and y" in member.post(url, form | {"unit": ""}).text
    assert "used for two things" in member.post(url, form | {"y": "x"}).text
    member.post(url, form)
    add(study, {"later.tsv": fixation_table("cy").upper().replace(b",", b"\t")})
    assert sorted(codes(study)) == ["CY", "ann", "bob"]
    member.post(url, form | {"time_unit": "us"})
    run_jobs()
    assert table(member, study, "fixations")["duration_ms"].unique().to_list() == [0.2]


def test_what_a_measure_needs_is_asked_for_and_never_guessed(study, member):
    add_mapped(study, "ann")
    assert Trial.objects.get().row["saccade_amplitude_deg"] is None
    assert "How large was the screen" in member.get(f"/studies/{study.pk}/").text
    member.post(f"/studies/{study.pk}/analysis/", FORM | SCREEN | {"direction": "rtl"})
    run_jobs()
    assert "How large was the screen" not in member.get(f"/studies/{study.pk}/").text
    row = table(member, study, "trials").row(0, named=True)
    # From 175 mm left of the middle to 75 mm and back, seen from 600 mm.
    assert row["saccade_amplitude_deg"] == pytest.approx(2 * (16.260 - 7.125) / 3, abs=0.01)
    assert (row["regression_count"], row["param_direction"], row["param_screen_distance_mm"]) == (
        2,
        "rtl",
        600,
    )


def test_a_rerun_spares_a_recording_with_its_own_parameters(study, member):
    add(study, {"a.asc": asc(1), "b.asc": asc(2)})
    own = f"/studies/{study.pk}/recordings/{recordings_of(study)[0].pk}/analysis/"

    def detectors():
        run_jobs()
        return table(member, study, "participants")["param_detector"].to_list()

    member.post(own, FORM | {"detector": "device"})
    member.post(f"/studies/{study.pk}/analysis/", FORM | {"detector": "ivt"})
    assert detectors() == ["device", "ivt"]
    member.post(own, {"reset": ""})
    assert detectors() == ["ivt", "ivt"]


def test_a_detector_that_cannot_run_is_flagged(study, member):
    add_mapped(study, "ann")
    member.post(f"/studies/{study.pk}/analysis/", FORM | {"detector": "idt"})
    run_jobs()
    assert (
        "No fixations can be found: the chosen detector needs samples"
        in member.get(f"/studies/{study.pk}/").text
    )


def test_a_marker_that_is_in_no_file_says_so_and_leaves_no_stale_result(study, member):
    add(study, {"a.asc": asc()})
    member.post(f"/studies/{study.pk}/analysis/", FORM | {"trial_start": "nowhere"})
    run_jobs()
    assert "holds the trial marker" in member.get(f"/studies/{study.pk}/").text
    assert table(member, study, "trials").is_empty()
    member.post(f"/studies/{study.pk}/analysis/", FORM)
    run_jobs()
    assert len(table(member, study, "trials")) == 4


def test_word_measures_follow_the_boxes_as_they_come_and_go(study, member):
    add_mapped(study, "ann")
    add(study, {"words.csv": word_table("one", "two", "three"), "Story.png": png()})
    words = table(member, study, "words").select("text", "total_time_ms", "regressions_in")
    assert words.rows() == [("one", 400, 1), ("two", 200, 0), ("three", 200, 0)]
    page = member.get(f"/studies/{study.pk}/recordings/{recordings_of(study).get().pk}/trials/1/")
    assert page.text.count("<circle") == 4
    assert [step["kinds"] for step in page.context["path"]["steps"]] == ["", "", "regression"]
    assert f"/pictures/{study.stimuli.get().picture_id}/" in page.text
    add(study, {"words.csv": word_table("uno", "dos", "tres")})
    assert table(member, study, "words")["text"][0] == "uno"
    deleting.delete_upload(study.uploads.filter(path="words.csv").last())
    run_jobs()
    assert table(member, study, "words")["text"][0] == "one"
    member.post(f"/studies/{study.pk}/texts/{study.stimuli.get().pk}/", {"characters": 8})
    add(study, {"other.png": png(5)})
    assert table(member, study, "words").is_empty()
    assert Trial.objects.get().row["fixations_per_character"] == 0.5


def test_files_uploaded_for_one_text_become_its_own_whatever_their_names(study, member):
    add_mapped(study, "ann")
    url = f"/studies/{study.pk}/texts/{study.stimuli.get().pk}/"
    sent = {"scan 4.png": png(), "boxes.ias": b"RECTANGLE 1 100 100 400 140 Once", "junk.png": png()[:50]}
    member.post(f"{url}files/", {"files": [SimpleUploadedFile(*file) for file in sent.items()]})
    run_jobs()
    assert (str(study.stimuli.get().picture), table(member, study, "words")["text"][0]) == (
        "scan 4.png",
        "Once",
    )
    assert "The picture is damaged" in member.get(url).text


def test_trial_variables_can_name_the_texts(study, member):
    add(study, {"a.asc": asc()})
    member.post(f"/studies/{study.pk}/analysis/", FORM | {"stimulus_variables": "Stimulus, understanding"})
    run_jobs()
    trials = table(member, study, "trials")
    assert trials["stimulus"][0] == f"tides_{trials['var_understanding'][0]}"
    member.post(f"/studies/{study.pk}/analysis/", FORM | {"stimulus_variables": "page"})
    run_jobs()
    assert recordings_of(study).get().message == "No trial in the recording has the variable “page”."


def own_boxes(code, *sentences):
    """As Experiment Builder writes them: a file for each trial, numbered in this reader's order."""
    recording, trials = asc(int(code[-1])).decode(), iter(range(1, 5))
    named = re.sub(r"IAREA FILE \S+", lambda _: f"IAREA FILE {code}/aoi/IA_{next(trials)}.ias", recording)
    files = {f"{code}.asc": re.sub(r".*(IMGLOAD|TRIAL_VAR stimulus).*\n", "", named).encode()}
    for trial, sentence in enumerate(sentences, 1):
        boxes = [f"RECTANGLE {n} {n}00 90 {n}99 140 {word}" for n, word in enumerate(sentence.split(), 1)]
        files[f"{code}/aoi/IA_{trial}.ias"] = "\n".join(boxes).encode()
    return files


def test_readers_own_copies_of_a_text_are_one_text(study, member):
    opening = "Which of these two long sentences have you been reading just now, " * 2
    texts = ["The tide is in", "The tide is out", opening + "the first?", opening + "the second?"]
    add(study, own_boxes("p1", *texts))
    url = f"/studies/{study.pk}/texts/{study.stimuli.get(title=texts[0]).pk}/"
    member.post(f"{url}files/", {"files": SimpleUploadedFile("scan.png", png())})
    add(study, own_boxes("p2", *reversed(texts)))
    shown = table(member, study, "trials")["stimulus"].to_list()
    assert (shown[:2], len(set(shown)), shown[:4]) == (texts[:2], 4, shown[:3:-1])
    listed = member.get(f"/studies/{study.pk}/texts/").context["texts"]
    assert [(text.title, trials) for text, trials in listed] == [(title, 2) for title in shown[:4]]
    assert "Shown in 2 trials" in member.get(url).text
    assert [str(text.picture) for text in study.stimuli.filter(title=texts[0])] == ["scan.png"] * 2
    member.post(url, {"characters": 99, "word_boxes": study.stimuli.filter(title=texts[0])[0].word_boxes_id})
    assert [text.characters for text in study.stimuli.filter(title=texts[0])] == [99] * 2


def test_an_answer_about_the_screen_spares_files_that_give_their_own(study, member):
    add_mapped(study, "ann")
    add(study, {"a.asc": asc()})

    def widths(**more):
        member.post(f"/studies/{study.pk}/analysis/", FORM | SCREEN | more)
        run_jobs()
        return table(member, study, "participants")["param_screen_width_px"].to_list()

    assert not member.get(f"/studies/{study.pk}/analysis/").context["form"].initial["replaces_screen"]
    assert sorted(widths()) == [1000, 1280]
    own = member.get(
        f"/studies/{study.pk}/recordings/{recordings_of(study).get(format='EyeLink ASC').pk}/analysis/"
    )
    assert own.context["form"].initial.items() >= {"width_px": 1280, "replaces_screen": True}.items()
    assert widths(replaces_screen="on") == [1000, 1000]


def test_a_table_whose_y_grows_upward_can_be_read_from_the_page(study, member):
    add(study, {"a.csv": fixation_table("ann")})
    url = f"/studies/{study.pk}/files/{study.uploads.get().pk}/columns/"
    assert member.get(url).context["form"].initial.items() >= {"time_unit": "ms", "unit": "px"}.items()
    member.post(
        url, FIXATION_COLUMNS | {"device_class": "lab", "y_grows_upward": "on", "screen_height_px": 800}
    )
    run_jobs()
    assert table(member, study, "fixations")["y"].unique().to_list() == [680]


def test_pupil_sizes_in_different_units_are_not_compared(study, member):
    add(
        study, {"a.asc": asc(1), "b.asc": asc(2), "c.asc": asc(1).replace(b"PUPIL\tAREA", b"PUPIL\tDIAMETER")}
    )
    page = member.get(f"/studies/{study.pk}/indicators/", {"indicator": "pupil_size"})
    assert (page.context["spread"]["count"], page.context["left_out"]) == (2, 1)


def test_a_pause_in_recording_is_not_part_of_its_length(study):
    rows = [f"{t_ms},300,200" for start_ms in (0, 600_000) for t_ms in range(start_ms, start_ms + 2000, 10)]
    add(study, {"a.csv": "\n".join(["t,x,y", *rows]).encode()})
    remember_mapping(
        study.uploads.get(), "gaze", {"time": "t", "x": "x", "y": "y", "time_unit": "ms", "unit": "px"}
    )
    run_jobs()
    assert recordings_of(study).get().duration_s == pytest.approx(4, abs=0.02)


def test_a_long_trial_is_drawn_in_parts_and_its_heat_whole(study, member, monkeypatch):
    monkeypatch.setattr("readsense_site.lab.gaze.views.results.PATH_FIXATIONS", 3)
    add_mapped(study, "ann")
    url = f"/studies/{study.pk}/recordings/{recordings_of(study).get().pk}/trials/1/"
    last = member.get(url, {"page": 2}).context
    assert [(dot["number"], dot["x"]) for dot in last["path"]["dots"]] == [(4, 150)]
    assert last["signal_figure"]["data"][0]["x"] == [0.9, 1.1, None]
    assert last["heat"]["peak_ms"] == pytest.approx(400)


def test_an_export_survives_a_rerun_meanwhile(study, member, monkeypatch, django_capture_on_commit_callbacks):
    add_mapped(study, "ann", "bob")
    read_table = result_file.read_table

    def read_after_a_rerun(result, name):
        monkeypatch.undo()
        with django_capture_on_commit_callbacks(execute=True):
            member.post(f"/studies/{study.pk}/analysis/", FORM | {"direction": "rtl"})
            run_jobs()
        return read_table(result, name)

    monkeypatch.setattr(result_file, "read_table", read_after_a_rerun)
    assert table(member, study, "trials")["param_direction"].to_list() == ["rtl", "rtl"]


def test_users_text_stays_text(study, member):
    add_mapped(study, "=1+1", "<b>x</b>")
    add(study, {"<i>words.csv": word_table("@cmd", "<i>two", "-")})
    text = member.get(f"/studies/{study.pk}/export/words.csv").getvalue().decode("utf-8-sig")
    rows = [(row["participant"], row["text"]) for row in csv.DictReader(io.StringIO(text))]
    assert {("'=1+1", "'@cmd"), ("<b>x</b>", "'-")} <= set(rows)
    for path in pages(study):
        page = member.get(f"/studies/{study.pk}/{path}").text
        assert not any(tag in page for tag in ("<b>", "<i>", "\\u003Cb\\u003E", "\\u003Ci\\u003E")), path


def pages(study):
    recording = recordings_of(study).get(participant__code="<b>x</b>")
    return [
        *("", "files/", "participants/", "indicators/", "texts/", "analysis/", "export/", "settings/"),
        f"participants/{recording.participant_id}/",
        f"recordings/{recording.pk}/",
        f"recordings/{recording.pk}/trials/1/",
        f"texts/{study.stimuli.get().pk}/",
    ]


def test_pages_take_as_many_queries_for_many_participants_as_for_few(study, member):
    lists = ("", "uploads/", "participants/", "recordings/", "indicators/", "stimuli/", "export/words.csv")

    def counts():
        urls = [f"/studies/{study.pk}/{path}" for path in pages(study)]
        found = {}
        for url in urls + [f"/api/studies/{study.pk}/{path}" for path in lists]:
            with CaptureQueriesContext(connection) as queries:
                assert member.get(url).status_code == 200
            found[url] = len(queries)
        return found

    add_mapped(study, "<b>x</b>", "b")
    few = counts()
    add(study, {f"{n}.csv": fixation_table(f"p{n}", f"q{n}") for n in range(12)})
    assert counts() == few


def test_participants_are_listed_by_their_numbers(study, member):
    add_mapped(study, "P10", "P2")
    assert [row.code for row in member.get(f"/studies/{study.pk}/").context["listing"].page] == ["P2", "P10"]


def test_an_empty_study_has_pages_and_tables(study, member):
    for path in "", "participants/", "indicators/", "texts/":
        assert 'class="card empty"' in member.get(f"/studies/{study.pk}/{path}").text
    for name in TABLES:
        assert table(member, study, name).columns[0] == "participant"


def test_the_api_does_what_the_pages_do(api, member, world):
    def send(method, path, body):
        return getattr(api, method)(f"{base}{path}", body, content_type="application/json")

    base = f"/api/studies/{api.post('/api/studies/', {'title': 'By script'}).json()['id']}/"
    files = [
        SimpleUploadedFile("a.csv", fixation_table("ann")),
        SimpleUploadedFile("w.csv", word_table("a", "b", "c")),
    ]
    receipt = api.post(f"{base}uploads/", {"files": files, "paths": ["day 1/a.csv", "w.csv"]})
    upload = receipt.json()["added"][0]
    assert (receipt.status_code, upload["path"], api.get(base).json()["progress"]["is_busy"]) == (
        202,
        "day 1/a.csv",
        True,
    )
    run_jobs()
    assert api.get(f"{base}uploads/{upload['id']}/file/").getvalue() == fixation_table("ann")
    columns = f"uploads/{upload['id']}/columns/"
    assert "no column “z”" in send("put", columns, FIXATION_COLUMNS | {"x": "z"}).json()["detail"]
    send("put", columns, FIXATION_COLUMNS)
    run_jobs()
    assert "screen.distance_mm" in api.get(f"{base}questions/").json()[0]["parameters"]
    for wrong in {"detector": "magic"}, {"screen": {"width_px": -1}}, {"screen": {"width": 9}}, []:
        assert send("put", "parameters/", wrong).status_code == 400
    send("put", "parameters/", {"screen": SCREEN})
    run_jobs()
    [participant] = api.get(f"{base}participants/").json()["results"]
    send("patch", f"participants/{participant['id']}/", {"code": "P1"})
    [reader] = api.get(f"{base}indicators/").json()["results"]
    assert (reader["participant"], reader["regression_count"]) == ("P1", 1)
    recording = f"{base}recordings/{participant['recordings'][0]}/"
    assert api.get(f"{recording}gaze/").json()["trials"][0]["fixation_count"] == 4
    assert [word["total_time_ms"] for word in api.get(f"{recording}trials/1/").json()["words"]] == [
        400,
        200,
        200,
    ]
    exported = api.get(f"{base}export/fixations.csv", headers={"Accept": "text/csv"}).getvalue()
    assert exported == member.get(f"{base.removeprefix('/api')}export/fixations.csv").getvalue()
    assert (api.delete(base).status_code, GazeResult.objects.count()) == (204, 0)


def test_a_text_cannot_take_another_studys_files(study, api, member, world):
    add_mapped(study, "ann")
    add(other := new_study(world), {"w.csv": word_table("a")})
    stolen, stimulus = {"word_boxes": other.uploads.get().word_boxes.get().pk}, study.stimuli.get()
    url = f"/api/studies/{study.pk}/stimuli/{stimulus.pk}/"
    assert api.patch(url, stolen, content_type="application/json").status_code == 400
    assert member.post(f"/studies/{study.pk}/texts/{stimulus.pk}/", stolen).context["form"].errors


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yml")
    assert "/api/studies/{study_id}/uploads/" in (tmp_path / "schema.yml").read_text()


def test_the_demo_study_is_labelled_and_fully_analysed(world, member):
    study = create_demo_study(world.researcher)
    run_jobs()
    page = member.get(f"/studies/{study.pk}/")
    assert "Simulated data" in page.text
    assert [recording.state for recording in recordings_of(study)] == ["ready"] * 6
    assert not study.stimuli.filter(word_boxes=None).exists()


def test_the_web_process_starts_without_the_slow_libraries():
    script = (
        "import sys, readsense_site.asgi, readsense_site.urls, readsense_site.lab.kinds as kinds;"
        "kinds.all_kinds(); print([name for name in ('polars', 'sklearn', 'mne') if name in sys.modules],"
        "'analytics.gaze.trace' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[] False"
