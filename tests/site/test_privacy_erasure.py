import io
import json

import numpy as np
import pytest
from django.contrib.sessions.models import Session
from django.core import mail
from django.test import Client
from django.urls import reverse

from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.lab import deleting, participants, uploads
from readsense_site.lab.mappings import remember_mapping
from readsense_site.nirs.models import RunTrial
from readsense_site.nirs.planning import start_run
from readsense_site.people.models import Person, User
from readsense_site.predictions.estimates import showable
from readsense_site.predictions.models import Estimate
from readsense_site.privacy import inventory
from readsense_site.privacy.erasure import erase
from readsense_site.privacy.models import Notice
from readsense_site.privacy.subjects import Subject
from readsense_site.rosters.models import Entry
from readsense_site.tracking.models import Batch
from tests.lab_world import FIXATION_COLUMNS, add, add_mapped, codes, fixation_table, new_study, png, states
from tests.models_world import reading_class, train_on_paths
from tests.nirs_world import ONE_VIEW, ready_study
from tests.privacy_world import (
    ADDRESS,
    CODE,
    IAS,
    MARKS,
    NAME,
    NUMBER,
    OTHERS,
    PASSWORD,
    download,
    everything_stored,
    eyelink_folders,
    full_world,
    holding,
)
from tests.profile_world import link
from tests.roster_world import client_of, entry_of, import_file
from tests.site.classroom import call
from tests.world import agree, publish_reading, read, run_jobs

OWN = reverse("privacy:own")
CONFIRMED = {"confirmation": " Erase"}


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def comparable(value):
    """Without ids and clock times, and rounded, since sums may be added in another order."""
    if isinstance(value, dict):
        if all(key.isdecimal() for key in value):
            return [comparable(value[key]) for key in sorted(value, key=int)]
        is_noise = ("id", "address", "url", "recording").__contains__
        return {k: comparable(v) for k, v in value.items() if not (is_noise(k) or k.endswith(("_id", "_at")))}
    if isinstance(value, list):
        return list(map(comparable, value))
    return round(value, 3) if isinstance(value, float) else value


def class_results(world, made):
    staff = client_of(world.instructor)
    paths = ["", "pages/", "students/", "scores/", *(f"pages/{page.pk}/" for page in (made.page, made.notes))]
    return {
        n: comparable(staff.get(f"/api/courses/{made.course.pk}/{path}").json())
        for n, path in enumerate(paths)
    }


def all_results(world, made):
    answers = ("who-read", "teach-again", "wrong-answers", "whom-to-contact", "how-long")
    paths = ["topics/", "interests/", *(f"pages/{made.page.pk}/{name}/" for name in answers)]
    paths += [
        f"students/{one.pk}/{part}" for one in made.others for part in ("", "interest-matrix/", "answers/")
    ]
    staff, researcher = client_of(world.instructor), client_of(world.researcher)
    found = [staff.get(f"/api/courses/{made.course.pk}/{path}").json() for path in paths]
    found.append(researcher.get(f"/api/studies/{made.study.pk}/indicators/").json())
    recordings = [one.recordings.order_by("kind", "format") for one in made.study.participants.all()]
    found.append([[(each.state, each.message, each.file.size) for each in own] for own in recordings])
    return [class_results(world, made), *comparable(found)]


def test_the_download_has_all_that_is_theirs_and_erasure_leaves_a_site_that_never_knew_them(
    world, django_capture_on_commit_callbacks, settings
):
    with django_capture_on_commit_callbacks(execute=True):
        made, control = full_world(world), full_world(world, with_subject=False)
    settings.CAN_SEND_MAIL = True
    client_of(world.instructor).get(reverse("dashboards:student", args=[made.course.pk, made.student.pk]))
    client = client_of(made.user)

    files = download(client)
    secrets = [made.user.password, made.user.api_token_digest, made.course.signing_secret]
    secrets += Session.objects.values_list("pk", flat=True)
    strangers = [*OTHERS, *OTHERS.values(), "ov1", "pw2"]
    assert holding({name: name.encode() + data for name, data in files.items()}, secrets + strangers) == []
    [entry] = json.loads(files["tables/rosters-entry.json"])
    assert (entry["ids"]["sis"], entry["scores"][0]["attempts"]) == (NUMBER, [19.25])
    assert b"What of comets?,Wrong one" in files["tables/questions-answer.csv"]
    assert b"Instructor,Viewed,Reading results,Optics" in files["tables/privacy-access.csv"]
    assert len(json.loads(files["tables/predictions-sheet-row.json"])) == 2
    ends = [name.rpartition("/")[2] for name in files if name.startswith(("visits/", "lab/"))]
    assert [ends.count(name) for name in ("mouse.csv", "gaze.csv", "about.json", "samples.csv")] == [
        3,
        1,
        3,
        2,
    ]
    [original] = [name for name in files if "/originals/" in name]
    assert files[original] == eyelink_folders(CODE)[f"results/{CODE}/{CODE}.asc"]
    assert all(name.encode() in files["README.txt"] for name in files if name.startswith("tables/"))

    assert len(holding(everything_stored(made.study), MARKS)) > 15
    assert class_results(world, made) != class_results(world, control)
    subject = Subject(made.user.person)
    rows = {
        model: list(table.rows(model, subject).values_list("pk", flat=True))
        for model, table in inventory.personal()
    }
    assert "password is wrong" in client.post(OWN, CONFIRMED | {"password": "guess"}).text
    assert "to confirm" in client.post(OWN, {"password": PASSWORD}).context["error"]
    with django_capture_on_commit_callbacks(execute=True):
        assert client.post(OWN, CONFIRMED | {"password": PASSWORD}).url == reverse("privacy:erased")
        assert class_results(world, made) == class_results(world, control), "before any job has run"
        run_jobs()
    assert all_results(world, made) == all_results(world, control)
    assert [
        model for model, keys in rows.items() if model._default_manager.filter(pk__in=keys).exists()
    ] == []

    assert holding(everything_stored(made.study), MARKS) == ["privacy_notice"]
    assert (mail.outbox[-1].to, CODE in mail.outbox[-1].body) == ([world.researcher.email], False)
    researcher = client_of(world.researcher)
    told = researcher.get(reverse("lab:study", args=[made.study.pk])).text
    assert CODE in told
    assert "2 other participants shared a file" in told
    researcher.post(reverse("privacy:dismiss_notice", args=[made.study.pk, Notice.objects.get().pk]))
    assert holding(everything_stored(made.study), MARKS) == []
    assert sorted(states(made.study)) == sorted(
        set(states(control.study)) - {"all.zip", "table.csv", "oxygen.csv"}
    )


def test_a_model_forgets_them_at_once_and_their_download_has_no_neighbours(world):
    students = reading_class(world.course)
    model = train_on_paths(world.course, students)
    estimates = json.loads(download(client_of(students[0].person.user))["tables/predictions-estimate.json"])
    assert [(row["value"], "neighbours" in row) for row in estimates] == [("Follows", False)]
    erase(students[0].person_id)
    model.refresh_from_db()
    assert (model.saved, model.report, showable().count()) == (None, None, 0)
    hidden = list(Estimate.objects.values_list("pk", flat=True))
    run_jobs()
    assert hidden
    assert not Estimate.objects.filter(pk__in=hidden).exists()


def test_a_models_old_estimates_are_deleted_even_if_it_cannot_be_trained_again(world):
    students = reading_class(world.course)
    train_on_paths(world.course, students)
    agree(students[0], False)
    world.course.predictors.update(state="failed")
    run_jobs()
    assert not Estimate.objects.exists()


def test_an_fnirs_run_is_downloaded_hidden_by_the_switch_and_made_again_without_them(
    world, monkeypatch, settings
):
    monkeypatch.setattr("analytics.nirs.features.decompose", lambda x, *_: np.stack([x] * 6, axis=-2))
    study = ready_study(world)
    link(study.participants.get(code="P01"), world.enrolment)
    run = start_run(study, **ONE_VIEW)
    run_jobs()
    files = download(client_of(world.student))
    assert [
        len(json.loads(files[f"tables/nirs-{name}.json"])) for name in ("run-trial", "channel-features")
    ] == [5, 10]
    assert b"S1_D1 760 nm" in next(data for name, data in files.items() if name.endswith("/samples.csv"))
    assert holding(files, ["P02", "P03"]) == []

    def estimated():
        url = reverse("nirs:api_held_out", args=[study.pk, 1])
        return {row["participant"] for row in client_of(world.researcher).get(url).json()}

    assert "P01" in estimated()
    settings.INFERENCE_ALLOWED = False
    assert estimated() == set()
    erase(world.student.person_id)
    assert list(study.predictors.values_list("saved", "report")) == [(None, None)]
    assert not RunTrial.objects.filter(run=run, vote_shares__isnull=False).exists()


def test_a_linked_participant_with_no_recording_is_kept_and_then_erased_with_the_student(world):
    add_mapped(study := new_study(world), "ann")
    link(study.participants.get(), world.enrolment)
    deleting.delete_upload(study.uploads.get())
    assert codes(study) == ["ann"]
    assert holding(download(client_of(world.student)), ["ann"])
    profile = f"/courses/{world.course.pk}/students/{world.enrolment.pk}/"
    assert client_of(world.instructor).get(profile).status_code == 200
    erase(world.student.person_id)
    assert codes(study) == []


def test_shared_texts_stay_when_their_only_reader_is_erased(world):
    study = new_study(world)
    add_mapped(study, "1")
    add(
        study,
        {"story.png": png(), "1.png": png(9), "story.ias": IAS, "1_video.mp4": b"\0face", "10.mp4": b"\0"},
    )
    participants.erase(study.participants.get())
    assert sorted(states(study)) == ["1.png", "10.mp4", "story.ias", "story.png"]


def test_a_file_that_was_still_unread_cannot_bring_a_participant_back(world):
    study = new_study(world)
    add_mapped(study, "ann")
    uploads.receive(study, [("ann-bob.csv", io.BytesIO(fixation_table("ann", "bob", duration_ms=250)))])
    add(
        study,
        {
            "other.csv": fixation_table("ann", "cy")
            .replace(b"dur,", b"dur,extra,")
            .replace(b",200,", b",200,0,")
        },
    )
    uploads.receive(study, [("ann-dee.csv", io.BytesIO(fixation_table("ann", "dee")))])
    participants.erase(study.participants.get(code="ann"))
    run_jobs()
    remember_mapping(study.uploads.get(path="other.csv"), "gaze", FIXATION_COLUMNS)
    run_jobs()
    assert (codes(study), states(study)) == (["bob", "cy", "dee"], {})
    add_mapped(study, "ann", name="a new participant.csv")
    assert "ann" in codes(study)


@pytest.fixture
def listed(world):
    """Bo Lund is on the class list, has no account, and is linked to a participant."""
    import_file(world, **{"item-0": "staff"})
    study = new_study(world)
    add_mapped(study, "bo7")
    return link(study.participants.get(), entry_of("Bo Lund").enrolment)


def test_a_personal_code_reaches_its_course_and_no_lab_data(listed):
    client = Client()
    client.post(reverse("rosters:code"), {"code": entry_of("Bo Lund").unused_code})
    files = download(client)
    assert b"not yet released" in files["tables/rosters-entry.json"]
    assert holding({**files, "page": client.get(OWN).content}, ["bo7", "Ada"]) == []
    client.post(OWN, CONFIRMED)
    assert not Person.objects.filter(name="Bo Lund").exists()
    assert codes(listed.admission.study) == ["bo7"]
    assert list(Notice.objects.values_list("code", "is_erased")) == [("bo7", False)]


def test_an_account_that_took_the_place_by_its_code_gets_lab_data_once_researchers_confirm(world, listed):
    client = client_of(world.stranger)
    client.post(reverse("rosters:code"), {"code": entry_of("Bo Lund").unused_code})
    client.post(reverse("rosters:finish"))
    assert entry_of("Bo Lund").enrolment.person == world.stranger.person
    researcher, study_id = client_of(world.researcher), listed.admission.study_id
    for answer in ("no", "yes"):
        assert not any(name.startswith("lab/") for name in download(client))
        client.post(reverse("privacy:claim", args=[listed.pk]))
        page = researcher.get(reverse("lab:studies"))
        assert world.stranger.email in page.text
        claim_id = type(listed).objects.get().claim.pk
        researcher.post(reverse("privacy:answer_claim", args=[study_id, claim_id]), {"answer": answer})
    assert any(name.startswith("lab/") for name in download(client))


def test_signing_up_with_a_listed_address_neither_shows_nor_erases_that_line(world):
    import_file(world, f"Name,Email,Student ID,Essay /20\n{NAME},{ADDRESS},{NUMBER},17\n")
    impostor = User.objects.create_user(ADDRESS, "Someone")
    enrol(world.course, impostor.person, Role.STUDENT)
    assert entry_of(NAME).awaits_proof
    assert holding(download(client_of(impostor)), [NAME, NUMBER]) == []
    client_of(impostor).post(OWN, CONFIRMED)
    assert not User.objects.filter(email=ADDRESS).exists()
    assert list(entry_of(NAME).scores.values()) == [[17]]


def test_a_token_opens_the_data_of_a_reader_with_no_account_and_of_nobody_else(world, monkeypatch):
    world.course.allows_anonymous = True
    world.course.save()
    page, reader = publish_reading(world.course), enrol(world.course, Person.objects.create(), Role.ANONYMOUS)
    read(reader, page)
    assert call("your-data", page, world.enrolment).json()["url"].endswith(OWN)
    assert call("your-data", page).json()["refused"] == "token"
    url = call("your-data", page, reader).json()["url"]
    assert any(name.endswith("mouse.csv") for name in download(Client(), url))
    assert [Client().post(url, {"download": ""}).status_code for _ in range(10)][-2:] == [200, 429]
    assert Client().post(url[:-3] + "x/", CONFIRMED).status_code == 404
    with monkeypatch.context() as later:
        later.setattr("readsense_site.privacy.subjects.READER_KEY_LIFETIME_S", -1)
        assert Client().post(url, CONFIRMED).status_code == 404
    Client().post(url, CONFIRMED)
    assert (Batch.objects.count(), Client().get(url).status_code) == (0, 404)


def test_an_administrator_finds_downloads_and_erases_someone_with_no_account(world, listed):
    client, person = client_of(world.administrator), listed.enrolment.person
    assert "Bo Lund" in client.get(reverse("operations:people"), {"search": "0042"}).text
    url = reverse("privacy:person", args=[person.pk])
    assert url in client.get(reverse("operations:person", args=[person.pk])).text
    files = download(client, url)
    assert any(name.endswith("/fixations.csv") for name in files)
    assert b"Administrator,Downloaded,All data" in files["tables/privacy-access.csv"]
    client.post(url, CONFIRMED)
    assert (codes(listed.admission.study), [str(entry) for entry in Entry.objects.all()]) == ([], ["Ada Roe"])


def test_the_only_member_of_staff_keeps_the_account_unless_an_administrator_takes_over(world):
    teacher = world.other_instructor.person
    read(enrol(world.course, teacher, Role.STUDENT), publish_reading(world.course))
    (study := new_study(world)).members.set([teacher])
    assert "Your account stays" in client_of(world.other_instructor).post(OWN, CONFIRMED, follow=True).text
    assert ([each.course for each in teacher.enrolments.all()], Batch.objects.count()) == (
        [world.other_course],
        0,
    )
    client_of(world.administrator).post(reverse("privacy:person", args=[teacher.pk]), CONFIRMED)
    heir = world.administrator.person
    assert (world.other_course.enrolments.get(role=Role.STAFF).person, study.members.get()) == (heir, heir)
    assert erase(heir.pk).is_last_administrator
    assert Person.objects.filter(pk=heir.pk).exists()
