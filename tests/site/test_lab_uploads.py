import gzip
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from analytics.errors import InputError
from readsense_site.lab import deleting, importing, limits, participants, uploads
from readsense_site.lab.access import recordings_of
from readsense_site.lab.gaze import analysis
from readsense_site.lab.models import GazeResult, Recording, Upload
from readsense_site.lab.paths import clean_path
from readsense_site.lab.progress import progress
from readsense_site.lab.studies import delete_study
from tests.lab_world import (
    add,
    add_mapped,
    asc,
    codes,
    fixation_table,
    new_study,
    simulated_files,
    states,
    stored_files,
    zipped,
)
from tests.world import run_jobs


@pytest.fixture
def study(world, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path
    # A test's transaction never commits.
    monkeypatch.setattr("django.db.transaction.on_commit", lambda action, **_: action())
    return new_study(world)


@pytest.fixture
def member(client, world):
    client.force_login(world.researcher)
    return client


def pupil_files(folder, x=0.5):
    gaze = "".join(f"{n / 100},1,{x},0.5\n" for n in range(60))
    return {
        f"{folder}gaze_positions.csv": f"gaze_timestamp,confidence,norm_pos_x,norm_pos_y\n{gaze}".encode(),
        f"{folder}fixations.csv": f"start_timestamp,duration,norm_pos_x,norm_pos_y\n0,300,{x},0.5".encode(),
    }


def companions_of(study, path):
    return sorted(study.uploads.filter(companion_of__path=path).values_list("path", flat=True))


def test_an_original_comes_back_unchanged(study, member):
    packed = gzip.compress(asc())
    sent = {"files": [SimpleUploadedFile("Zoë 1.asc.gz", packed)]}
    assert "Added 1 file." in member.post(f"/studies/{study.pk}/files/add/", sent, follow=True).text
    assert progress(study).is_busy
    run_jobs()
    response = member.get(f"/studies/{study.pk}/files/{study.uploads.get().pk}/")
    assert response.getvalue() == packed
    assert response["Content-Disposition"].startswith("attachment")
    assert (codes(study), progress(study).is_busy) == (["Zoë 1"], False)


def test_the_form_refuses_another_site_and_too_many_files(study, member, world, settings):
    url, strict = f"/studies/{study.pk}/files/add/", Client(enforce_csrf_checks=True)
    strict.force_login(world.researcher)
    assert strict.post(url, {"files": SimpleUploadedFile("a.asc", b"x")}).status_code == 403
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    for target in url, f"/api/studies/{study.pk}/uploads/":
        sent = {"files": [SimpleUploadedFile(f"{n}.asc", b"x") for n in range(3)]}
        assert "Send up to 2 files at a time" in member.post(target, sent, follow=True).text
    assert not study.uploads.exists()


@pytest.mark.parametrize(
    "again",
    [
        lambda: {"a.asc": asc()},
        lambda: {"a (1).asc": asc()},
        lambda: {"b.asc.gz": gzip.compress(asc())},
    ],
    ids=["same", "renamed", "gzipped"],
)
def test_a_repeat_adds_nothing(study, again):
    add(study, {"a.asc": asc()})
    before = stored_files(study.pk)
    add(study, again())
    assert (codes(study), Recording.objects.count(), stored_files(study.pk)) == (["a"], 1, before)


def test_a_repeat_can_be_sent_again_once_its_twin_is_deleted(study):
    add(study, {"a.asc": asc(), "b.asc.gz": gzip.compress(asc(), mtime=0)})
    deleting.delete_upload(study.uploads.get(state="imported"))
    add(study, {"b.asc.gz": gzip.compress(asc(), mtime=0)})
    assert codes(study) == ["b"]


def test_an_overlong_name_is_shortened_and_fails_nothing(study):
    add(study, {f"{'é' * 600}/{'x' * 300}.asc": asc()})
    assert (list(states(study).values()), codes(study)) == (["imported"], ["x" * 100])


def test_one_bad_file_fails_alone_with_its_cause(study):
    files = {
        "a.asc": asc(),
        "b.edf": b"SR_RESEARCH_1000FILE\n\0\0",
        "c.csv": b"",
        "d.zip": zipped({"x": "y"})[:40],
    }
    add(study, {"all.zip": zipped(files | {"__MACOSX/._a.asc": b"\0", "README.md": b"Notes"})})
    messages = dict(study.uploads.filter(state="failed").values_list("path", "message"))
    assert sorted(messages) == ["all/b.edf", "all/c.csv", "all/d.zip"]
    assert "edf2asc" in messages["all/b.edf"].lower()
    assert "empty" in messages["all/c.csv"]
    assert "damaged" in messages["all/d.zip"]
    assert (states(study)["all/README.md"], study.uploads.count()) == ("unused", 6)
    assert recordings_of(study).get().state == "ready"


def test_a_damaged_member_of_a_zip_fails_alone(study):
    packed = bytearray(zipped({"a.asc": asc(), "b.asc": asc(2)}))
    packed[2000:2100] = bytes(100)
    add(study, {"two.zip": bytes(packed)})
    assert states(study) == {"two.zip": "unpacked", "two/a.asc": "failed", "two/b.asc": "imported"}


def test_a_reader_that_keeps_crashing_fails_its_file(study):
    upload = uploads.receive(study, [("a.asc", io.BytesIO(asc()))]).added[0]
    importing.give_up(upload.pk)
    assert (states(study), progress(study).is_busy) == ({"a.asc": "failed"}, False)
    uploads.retry(upload)
    run_jobs()
    assert codes(study) == ["a"]


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)}) if depth > 1 else zipped({"a.txt": "text"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: zipped({"zeros.csv": bytes(20 * 2**20)}), "more than 200 times its size"),
        (lambda: zipped({f"{n}.zip": zipped({f"{n}": bytes(9 * 2**20)}) for n in range(2)}), "200 times"),
        (lambda: zipped({f"{n}.csv": "" for n in range(51)}), "Send it in parts"),
        (lambda: zipped({f"{n}{'x' * 60_000}": "" for n in range(9)}), "Send it in parts"),
        (lambda: nested(4), "3 deep"),
        (lambda: zipped({}), "empty"),
    ],
    ids=["expansion", "shared expansion", "members", "index", "depth", "empty"],
)
def test_a_zip_past_a_limit_is_refused(study, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "ZIP_MEMBERS", 50)
    monkeypatch.setattr(limits, "ZIP_INDEX_BYTES", 2**19)
    add(study, {"big.zip": content()})
    assert cause in study.uploads.get(state="failed", path__endswith=".zip").message


def test_a_member_packed_by_an_unbounded_method_is_not_unpacked(study):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.asc", "text")
    add(study, {"a.zip": file.getvalue()})
    assert "Deflate" in study.uploads.get(state="failed").message


@given(st.text(st.sampled_from("./\\:a \0\né"), max_size=30))
def test_no_path_leaves_its_folder(sent):
    parts = clean_path(sent).split("/")
    assert all(part.strip(". ") and part.isprintable() and not set(part) & set("\\:") for part in parts)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["main first", "companion first"])
def test_companions_join_in_any_order(study, order):
    files = list(pupil_files("P7/").items())
    for index in order:
        add(study, dict([files[index]]))
    assert states(study) == {"P7/gaze_positions.csv": "imported", "P7/fixations.csv": "companion"}
    assert (codes(study), GazeResult.objects.get().parameters["detector"]) == (["P7"], "device")


def test_equally_named_companions_stay_with_the_files_that_they_came_with(study):
    add(study, pupil_files("", x=0.25))
    add(study, pupil_files("", x=0.75))
    mains = study.uploads.filter(path="gaze_positions.csv").order_by("pk")
    assert [b"0.25" in main.companions.get().file.read() for main in mains] == [True, False]


def test_bids_eyes_are_one_recording_and_share_inherited_sidecars(study):
    sidecar = {"Columns": ["timestamp", "x_coordinate", "y_coordinate"], "SamplingFrequency": 100}
    files = {"ds/task-read_physio.json": json.dumps(sidecar).encode()}
    for person in 1, 2:
        for eye, side in (1, "left"), (2, "right"):
            stem = f"ds/sub-0{person}/beh/sub-0{person}_task-read_recording-eye{eye}_physio"
            rows = "".join(f"{10 * n}\t{100 * person + eye}\t50\n" for n in range(50))
            files |= {
                f"{stem}.tsv.gz": gzip.compress(rows.encode()),
                f"{stem}.json": b'{"RecordedEye": "%s"}' % side.encode(),
            }
    add(study, files)
    first, _ = recordings_of(study)
    assert (codes(study), first.upload.companions.count()) == (["01", "02"], 4)
    deleting.delete_upload(first.upload)
    assert sorted(states(study)) == sorted(name for name in files if "sub-01" not in name)


def test_a_companion_is_not_deleted_by_itself(study):
    add(study, pupil_files("P7/"))
    with pytest.raises(InputError, match="is a part of gaze_positions"):
        deleting.delete_upload(study.uploads.get(state="companion"))


def test_deleting_a_zip_or_the_study_leaves_no_file(study):
    add(study, {"all.zip": zipped(simulated_files())})
    assert len(stored_files(study.pk)) == 1 + 6 + 2 + 2
    deleting.delete_upload(study.uploads.get(path="all.zip"))
    assert (stored_files(study.pk), codes(study), study.stimuli.count()) == ([], [], 0)
    add(study, {"a.asc": asc()})
    study_id = study.pk
    delete_study(study)
    assert (stored_files(study_id), Upload.objects.count()) == ([], 0)


def test_erasing_one_person_takes_every_original_and_leaves_the_others_whole(study):
    add_mapped(study, "ann", "bob")
    add(study, {"backup.zip": zipped({"copy.csv": fixation_table("ann", "bob"), "a.asc": asc()})})
    participants.erase(study.participants.get(code="ann"))
    assert (codes(study), list(states(study))) == (["a", "bob"], ["backup/a.asc"])
    Recording.objects.update(state="waiting")
    analysis.analyse_recording(recordings_of(study).get(participant__code="bob").pk)
    assert GazeResult.objects.get(recording__participant__code="bob").means["fixation_count"] == [4, 1]
    assert len(stored_files(study.pk)) == 1 + 2 + 2


def test_a_job_in_flight_brings_nothing_back(study, monkeypatch):
    def read_while_deleted(parse, caps):
        deleting.delete_upload(study.uploads.get())
        return parse()

    monkeypatch.setattr("readsense_site.lab.importing.isolated", read_while_deleted)
    add(study, {"a.asc": asc()})
    assert (codes(study), stored_files(study.pk)) == ([], [])


def test_codes_are_corrected_merged_and_split_and_survive_a_new_reading(study, member):
    add_mapped(study, "p1", "P01", "p2")
    url = f"/studies/{study.pk}/participants/{study.participants.get(code='p1').pk}/"
    assert "Another participant is called P01" in member.post(url, {"code": "P01"}).text
    member.post(url, {"code": "P01", "merge": "on"})
    importing.import_upload(study.uploads.get().pk)
    assert [recording.participant.code for recording in recordings_of(study)] == ["P01", "P01", "p2"]
    member.post(f"/studies/{study.pk}/recordings/{recordings_of(study)[0].pk}/reassign/", {"code": "p3"})
    assert sorted(codes(study)) == ["P01", "p2", "p3"]


def test_a_colleague_joins_once_by_link_and_can_be_removed(study, member, world):
    member.post(f"/studies/{study.pk}/invite/")
    link, guest = f"/join-study/{study.invitations.get().code}/", Client()
    assert "Create an account" in guest.get(link).text
    guest.force_login(world.stranger)
    assert guest.post(link, follow=True).status_code == 200
    assert list(world.stranger.person.studies.all()) == [study]
    assert guest.post(link).status_code == 404
    member.post(f"/studies/{study.pk}/members/{world.stranger.person_id}/remove/")
    assert guest.get(f"/studies/{study.pk}/").status_code == 404
