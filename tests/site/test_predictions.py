"""Choosing, training, reporting and applying, in a study and in a course."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analytics import models as science
from analytics.gaze.parameters import Parameters
from analytics.simulation.lab_gaze import simulate_study
from readsense_site.courses.consent import record_choice
from readsense_site.courses.deleting import delete_course, delete_page
from readsense_site.courses.groups import Group
from readsense_site.courses.members import remove
from readsense_site.courses.models import Course, Enrolment, Purpose
from readsense_site.lab.deleting import delete_upload
from readsense_site.lab.gaze.parameters import set_recording_parameters, set_study_parameters
from readsense_site.lab.models import Recording
from readsense_site.lab.participants import erase, reassign, rename
from readsense_site.predictions import applying, fitting
from readsense_site.predictions.estimates import of_enrolments, of_participants, showable
from readsense_site.predictions.models import Estimate, Predictor, SheetRow
from readsense_site.predictions.training import start_training
from readsense_site.profiles.reports.revisions import class_revision
from readsense_site.rosters.models import Entry
from tests.golden.test_stored_models import GOLDEN
from tests.lab_world import add, add_mapped, codes, new_study
from tests.models_world import QUICK, Api, feature_table, reading_class, train_on_paths, trained
from tests.roster_world import import_file
from tests.site.classroom import join
from tests.world import agree, read, run_jobs


@pytest.fixture
def lab(world):
    return Api(world.researcher, new_study(world))


@pytest.fixture
def staff(world):
    return Api(world.instructor, world.course)


def test_a_table_of_features_trains_a_model_that_estimates_new_people(lab):
    table = lab.sheet(feature_table(), "features")
    found = lab.train("ability", table, table)
    assert found["model"]["has_signal"]
    assert found["report"]["features"] == ["speed", "looks_back"]
    assert all(row["is_held_out"] for row in lab.apply(found, table)["estimates"])
    newcomers = feature_table(5, "N")
    estimates = lab.apply(found, lab.sheet(newcomers, "features", label=""))["estimates"]
    truth = {line.split(",")[0]: int(line.split(",")[-1]) for line in newcomers.decode().splitlines()[1:]}
    assert {row["name"]: row["value"] for row in estimates} == pytest.approx(truth, abs=15)
    assert not any(row["is_held_out"] for row in estimates)
    saved = b"".join(lab.get("api_file", found["model"]["id"]).streaming_content)
    assert len(science.Model.from_bytes(saved).card.people) == 24


def test_a_model_or_its_estimates_are_tried_again_from_the_page_after_workers_kept_dying(lab):
    table = lab.sheet(feature_table(), "features")
    model = start_training(lab.place, "ability", table, table, settings=QUICK)
    fitting.give_up(model.pk)
    assert lab.place.url("train_again", model.pk) in lab.get("model", model.pk).text
    lab.post("train_again", model.pk)
    run_jobs()
    applying.give_up(failed := model.applications.get().pk)
    page = lab.get("estimates", model.pk, failed)
    assert "Try again" in page.text
    lab.client.post(lab.place.url("apply", model.pk), {"target": page.context["target"]})
    run_jobs()
    assert (model.applications.get().state, Estimate.objects.count()) == ("ready", 24)


def test_data_that_does_not_fit_is_refused_with_the_reason(lab):
    table = lab.sheet(feature_table(), "features")
    found = lab.train("ability", table, table)
    webcam = lab.sheet(feature_table(5, "N"), "features", device="webcam")
    other = lab.sheet(feature_table(5, "N", columns="participant,text,speed,blinks,score"), "features")
    assert "“webcam” data" in lab.apply(found, webcam)["application"]["message"]
    assert "looks_back" in lab.apply(found, other)["application"]["message"]


def test_random_labels_give_no_signal_and_too_few_people_a_plain_message(lab):
    noise, few = lab.sheet(feature_table(noise=True), "features"), lab.sheet(feature_table(4), "features")
    found = lab.train("ability", noise, noise)
    assert found["report"]["summary"].startswith("No signal")
    assert "no signal" in lab.post("api_apply", found["model"]["id"], data=noise).json()["detail"]
    refused = lab.train("ability", few, few)["model"]
    assert refused["state"] == "failed"
    assert "10" in refused["message"]


def test_a_model_is_applied_in_ones_own_other_study_and_in_nobody_elses(lab, world):
    table = lab.sheet(feature_table(), "features")
    found, second = lab.train("ability", table, table), Api(world.researcher, new_study(world))
    data = second.sheet(feature_table(5, "N"), "features")
    applied = lab.apply(found, data, place=second.place.key)
    assert len(applied["estimates"]) == 5
    second.place.owner.members.clear()
    assert lab.get("api_estimates", found["model"]["id"], applied["application"]["id"]).status_code == 404
    assert lab.post("api_apply", found["model"]["id"], data=data, place=second.place.key).status_code == 400


def test_recordings_with_imported_scores_give_estimates_that_follow_renaming_and_erasure(lab):
    study, simulated = lab.place.owner, simulate_study(12)
    rows = [f"{one.code.upper()};{100 * one.skill:.0f};{n % 5}" for n, one in enumerate(simulated.readers)]
    scores = lab.sheet(
        "\n".join(["Code;Score;Exam", *rows]).encode(), scores=["Exam"]
    )  # Before the recordings
    add(study, {name: text.encode() for name, text in simulated.files().items()})
    found = lab.train("ability", "gaze", scores, scores=scores)
    assert "Exam" in found["report"]["features"]
    assert lab.train("understanding", "gaze", "variable:understanding")["report"]["people"] == 12
    first, last = rename(study.participants.first(), "Z1"), study.participants.get(code="sim12")
    ability = next(one for one in of_participants([first.pk])[first.pk] if one.kind == "ability")
    assert ability.is_held_out
    assert ability.error == pytest.approx(found["report"]["error"])
    assert "Z1" in {row["name"] for row in lab.apply(found, "gaze")["estimates"]}
    for model in study.predictors.all():
        assert "participant:" not in lab.get("model", model.pk).text
    erase(last)
    assert not study.predictors.exclude(saved=None).exists()
    assert SheetRow.objects.count() == 11
    run_jobs()
    assert [model.report["people"] for model in study.predictors.all()] == [11, 11]


def test_a_model_waits_for_recordings_and_forgets_one_that_is_moved_or_deleted(lab):
    study, files = lab.place.owner, {name: text.encode() for name, text in simulate_study(12).files().items()}
    add(study, files)
    set_study_parameters(study, Parameters())
    model = start_training(lab.place, "understanding", "gaze", "variable:understanding", settings=QUICK)
    fitting.train(model.pk)
    assert lab.get("api_model", model.pk).json()["model"]["message"].startswith("Waiting")
    moved, *_ = Recording.objects.order_by("pk")
    for change in (lambda: reassign(moved, "sim12"), lambda: delete_upload(moved.upload)):
        run_jobs()
        assert study.predictors.get().saved
        change()
        assert study.predictors.get().saved is None


def test_a_model_is_trained_again_when_its_measures_change_and_only_then(lab):
    study, files = lab.place.owner, {name: text.encode() for name, text in simulate_study(12).files().items()}
    add(study, {name: content for name, content in files.items() if name.endswith(".asc")})
    model = start_training(lab.place, "understanding", "gaze", "variable:understanding", settings=QUICK)

    def saved():
        run_jobs()
        model.refresh_from_db()
        return model.revision, model.saved and bytes(model.saved)

    before, first = saved(), Recording.objects.first()
    set_recording_parameters(first, Parameters())
    assert saved() == before
    for change in (
        lambda: add(study, files),  # The word boxes
        lambda: set_study_parameters(study, Parameters(detector="idt")),
        lambda: set_recording_parameters(first, Parameters(stimulus_variables="none such")),  # It fails
    ):
        change()
        after = saved()
        assert after[1] not in (None, before[1])
        before = after
    assert model.report["people"] == 11


def test_a_participant_with_labels_outlasts_their_recording_until_erased(lab):
    add_mapped(study := lab.place.owner, "ann", "bob")
    lab.sheet(b"participant,score\nann,1")
    delete_upload(study.uploads.get())
    assert codes(study) == ["ann"]
    assert "No recording" in lab.client.get(f"/studies/{study.pk}/participants/").text
    add_mapped(study, "ann")
    assert SheetRow.objects.get().participant == Recording.objects.get().participant
    reassign(Recording.objects.get(), "cy")
    assert codes(study) == ["ann", "cy"]
    delete_upload(study.uploads.get())
    add(study, {"ann_notes.pdf": b"%PDF-1.4"})
    erase(study.participants.get(code="ann"))
    assert (codes(study), SheetRow.objects.count(), study.uploads.count()) == ([], 0, 0)


def test_merging_two_participants_keeps_the_labels_of_both(lab):
    study = lab.place.owner
    ann, anne = (study.participants.create(code=code) for code in ("ann", "anne"))
    lab.sheet(b"participant,text,score\nann,tides,1\nann,bread,2\nanne,bread,3")
    rename(ann, "anne", may_merge=True)
    kept = SheetRow.objects.order_by("label").values_list("participant", "trial", "label")
    assert list(kept) == [(anne.pk, "tides", 1), (anne.pk, "bread", 3)]


def test_a_preview_says_who_matched_and_saves_nothing(staff, world):
    table = b"Mark,Who\n1,STUDENT@example.org\n2,classmate\n3,Nobody Here\n"
    preview = staff.send(table, confirm=False).json()
    assert {one["written"]: one["name"] for one in preview["matches"]} == {
        "STUDENT@example.org": "Student",
        "classmate": "Classmate",
        "Nobody Here": "",
    }
    assert not SheetRow.objects.exists()
    staff.send(table)
    assert dict(SheetRow.objects.values_list("enrolment", "label")) == {
        world.enrolment.pk: 1,
        world.classmate_enrolment.pk: 2,
    }


@pytest.mark.parametrize(
    ("table", "columns", "cause"),
    [
        (b"", {}, "empty"),
        (b"code,score\nP1,3\nP1,4\n", {}, "second, different"),
        (b"code,score\nP1,3\n", {"label": "mark"}, "mark"),
        (b"code,score\nP1,3\n", {"scores": ["score"]}, "both"),
        (b"code,score,exam\nP1,3,4\nP2,3,good\n", {"scores": ["exam"]}, "good"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(lab, table, columns, cause):
    response = lab.send(table, **columns)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_withdrawal_takes_estimates_away_at_once_and_the_model_forgets(staff, world):
    students = reading_class(world.course)
    ids, leaver = [one.pk for one in students], students[0]
    model = trained(world.course, "behaviour", "behaviour", "ratings")
    by_page = [next(one for one in of_enrolments(ids)[pk] if one.trial).value for pk in ids]
    assert min(by_page[::2]) > max(by_page[1::2])
    agree(leaver, False)
    assert leaver.pk not in of_enrolments(ids)
    assert staff.get("api_file", model.pk).status_code == 400
    remove(students[1])
    run_jobs()
    assert set(of_enrolments(ids)) == set(ids[2:])
    assert staff.get("api_model", model.pk).json()["report"]["people"] == 18
    assert "reader00" not in staff.get("model", model.pk).text


def test_someone_who_withdraws_during_training_is_not_in_the_model(world, monkeypatch):
    students, train = reading_class(world.course, 10), science.train

    def train_and_withdraw(*arguments):
        agree(students[0], False)
        return train(*arguments)

    monkeypatch.setattr(science, "train", train_and_withdraw)
    model = trained(world.course, "behaviour", "behaviour", "ratings")
    assert set(model.enrolments.all()) == set(students[1:])


def test_webcam_gaze_serves_only_ratings_and_answers_and_only_while_it_is_shared(staff, world):
    world.course.offers_gaze = True
    world.course.save()
    students = reading_class(world.course, 10, cameras=4)
    interest = staff.sheet("\n".join(["name,interest", *(f"{s},{s.pk % 4}" for s in students)]).encode())
    assert trained(world.course, "behaviour", "behaviour", interest).uses_gaze is False
    model = trained(world.course, "behaviour", "behaviour", "ratings")
    assert model.uses_gaze
    record_choice(students[0], Purpose.GAZE, False)  # Three cameras are too few to learn from
    run_jobs()
    model.refresh_from_db()
    assert not model.uses_gaze


def test_a_new_path_gets_the_class_of_its_neighbours_which_are_shown(staff, world):
    model = train_on_paths(world.course, reading_class(world.course))
    ids = (model.pk, model.applications.get().pk)
    rows = staff.get("api_estimates", *ids).json()["estimates"]
    new = {row["name"]: row for row in rows if not row["is_held_out"]}
    assert new["reader18"]["value"] == "Follows"
    assert all(
        row["neighbours"] and row["name"] not in {n["name"] for n in row["neighbours"]} for row in rows
    )
    page = staff.get("neighbours", *ids, new["reader18"]["id"]).text
    assert new["reader18"]["neighbours"][0]["name"] in page
    assert "reader18,Cats and tides,Follows" in staff.get("estimates_csv", *ids).text
    before = class_revision(Group(world.course))
    read(latecomer := agree(join(world.course, "latecomer")), world.course.pages.get())
    run_jobs()
    assert class_revision(Group(world.course)) != before
    assert not of_enrolments([latecomer.pk])[latecomer.pk][0].is_held_out
    delete_course(world.course)
    assert (Estimate.objects.exists(), showable().exists()) == (True, False)
    assert not Predictor.objects.filter(saved__isnull=False).exists()
    run_jobs()
    assert (Estimate.objects.exists(), Predictor.objects.exists()) == (False, False)


def test_a_deleted_page_leaves_the_courses_models_and_estimates_at_once(world):
    model = train_on_paths(world.course, reading_class(world.course))
    assert showable().exists()
    delete_page(world.course.pages.get())
    model.refresh_from_db()
    assert (model.saved, showable().exists()) == (None, False)
    run_jobs()
    assert not Estimate.objects.exists()


def test_a_deleted_models_estimates_are_hidden_at_once_and_then_deleted(staff, world):
    students = reading_class(world.course)
    model = train_on_paths(world.course, students)
    assert of_enrolments([students[0].pk])
    assert staff.client.delete(staff.place.url("api_model", model.pk)).status_code == 204
    assert (of_enrolments([students[0].pk]), staff.get("api_list").json()) == ({}, [])
    run_jobs()
    assert [*Estimate.objects.all(), *Predictor.objects.all(), *Course.objects.filter(title="")] == []


def test_the_sites_setting_turns_off_estimates_classes_and_interests(staff, world, settings):
    students = reading_class(world.course)
    trained(world.course, "behaviour", "behaviour", "ratings")
    course, student = f"/api/courses/{world.course.pk}", f"/students/{students[0].pk}"

    def inferences():
        def get(path):
            return staff.client.get(course + path).json()

        return [
            of_enrolments([students[0].pk]),
            get(f"{student}/")["interests"],
            get(f"{student}/")["areas"],
            get(f"{student}/interest-matrix/"),
            get("/interests/")["students"],
            [row for row in get("/students/") if row["main_interest"]],
        ]

    assert all(inferences())
    settings.INFERENCE_ALLOWED = False
    assert not any(inferences())
    assert staff.client.get(f"{course}{student}/guidance/").json()["track"] == []
    assert staff.post("api_list", kind="behaviour", data="behaviour", label="ratings").status_code == 403
    for page in ("models", "interests"):
        assert "turned off" in staff.client.get(f"/courses/{world.course.pk}/{page}/").text
    assert staff.client.get(f"/courses/{world.course.pk}{student}/").status_code == 200


def test_deleting_a_table_stops_the_training_that_uses_it(lab):
    table = lab.sheet(feature_table(), "features")
    start_training(lab.place, "ability", table, table)
    assert lab.client.delete(lab.place.url("api_sheet", lab.place.sheets.get().pk)).status_code == 204
    run_jobs()
    assert lab.get("api_list").json() == []


def test_staff_label_paths_on_a_page_and_a_withdrawn_students_path_is_gone(staff, world):
    first, second, leaver = reading_class(world.course, 3)
    names = {first: "Skims", second: " skims ", leaver: "Other"}
    agree(leaver, False)
    assert "reader02" not in staff.get("paths").text
    staff.client.post(staff.place.url("paths"), {f"visit-{s.visits.get().pk}": n for s, n in names.items()})
    assert [row["name"] for row in staff.get("api_paths").json()["paths"]] == ["Skims", "Skims"]


def test_pages_of_the_api_hold_each_row_once_though_a_student_withdraws_between_them(
    staff, world, monkeypatch
):
    monkeypatch.setattr("readsense_site.predictions.api.ESTIMATES_AT_ONCE", 7)
    monkeypatch.setattr("readsense_site.predictions.api.STUDENTS_AT_ONCE", 7)
    students = reading_class(world.course)
    model = train_on_paths(world.course, students)
    firsts = {
        "estimates": staff.get("api_estimates", model.pk, model.applications.get().pk).json(),
        "paths": staff.get("api_paths").json(),
    }
    expected = {"estimates": sorted(map(str, students)), "paths": sorted(each.pk for each in students)}
    Enrolment.objects.filter(pk=firsts["paths"]["paths"][0]["student_id"]).update(shares_activity=False)
    for (name, page), field in zip(firsts.items(), ("name", "student_id"), strict=True):
        rows = page[name]
        assert len(rows) == 7
        while page["next"]:
            page = staff.client.get(page["next"]).json()
            rows += page[name]
        assert sorted(row[field] for row in rows) == expected[name]


def test_the_understanding_papers_own_table_trains_with_the_proposed_columns(lab, real_data):
    table = lab.sheet((real_data / "gaze/subjective_understanding/features.csv").read_bytes(), "features")
    report = lab.train("understanding", table, table)["report"]
    assert (report["people"], report["has_signal"]) == (17, True)


def test_each_kinds_page_says_what_an_empty_study_lacks(lab):
    for offer in lab.get("api_offers").json():
        assert "There is no data yet" in lab.get("new", offer["kind"]).text


def test_the_features_can_be_picked_on_the_page(lab):
    table = lab.sheet(feature_table(), "features")
    assert "looks_back" in lab.get("new", "ability").text
    choice = {"data": table, "label": table}
    lab.client.post(lab.place.url("new", "ability"), choice | QUICK | {"features": ["speed"]})
    run_jobs()
    assert lab.place.predictors.get().report["features"] == ["speed"]
    refused = lab.post("api_list", kind="ability", **choice, settings={"features": ["blinks"]})
    assert "blinks" in refused.json()["detail"]


def upload(api, content):
    return api.client.post(api.place.url("api_upload"), {"file": SimpleUploadedFile("m.npz", content)}).json()


def test_a_downloaded_model_works_in_another_study_until_one_of_its_people_is_erased(lab, world):
    people = [lab.place.owner.participants.create(code=f"P{number:02}") for number in range(1, 25)]
    table = lab.sheet(feature_table(), "features")
    found, second = lab.train("ability", table, table), Api(world.researcher, new_study(world))
    saved = lab.get("api_file", found["model"]["id"]).getvalue()
    uploaded, data = {"model": upload(second, saved)}, second.sheet(feature_table(5, "N"), "features")
    here, there = second.apply(uploaded, data), lab.apply(found, data, place=second.place.key)
    assert [row["value"] for row in here["estimates"]] == [row["value"] for row in there["estimates"]] != []
    assert "on 24 people" in second.get("model", uploaded["model"]["id"]).text
    assert second.post("api_train_again", uploaded["model"]["id"]).status_code == 400
    erase(people[0])
    assert not second.place.predictors.exclude(saved=None).exists()
    run_jobs()
    assert "emptied" in second.get("model", uploaded["model"]["id"]).text
    assert "erased" in upload(second, saved)["detail"]
    assert "damaged" in upload(second, saved[:-40])["detail"]
    assert "cannot be used in a study" in upload(second, (GOLDEN / "behaviour.npz").read_bytes())["detail"]


def test_a_model_learns_again_only_when_an_import_changes_its_scores(staff, world):
    students = reading_class(world.course, 10)

    def import_marks(first):
        rows = "".join(f"{student},{first + number}\n" for number, student in enumerate(students))
        import_file(world, f"Name,Final\n{rows}", namesakes="on")
        run_jobs()

    import_marks(40)
    model = trained(world.course, "behaviour", "behaviour", f"item:{world.course.score_items.get().pk}")
    import_marks(40)
    assert Predictor.objects.get().revision == model.revision
    import_marks(60)
    readers = next(table for table in Predictor.objects.get().report["tables"] if table["key"] == "readers")
    assert sorted(row[2] for row in readers["rows"]) == list(range(60, 70))


def test_gradebook_scores_are_labels_and_exam_scores(staff, world):
    students = reading_class(world.course, 10)
    final, quiz = (world.course.score_items.create(key=name, title=name) for name in ("Final", "Quiz"))
    for number, student in enumerate(students):
        scores = {
            str(final.pk): [0, 40 + number, None],
            str(quiz.pk): ["excused" if number == 3 else number % 3],
        }
        Entry.objects.create(enrolment=student, name=str(student), scores=scores)
    label, exam = f"item:{final.pk}", f"item:{quiz.pk}"
    both = staff.post("api_list", kind="behaviour", data="behaviour", label=label, scores=label)
    assert "cannot be both" in both.json()["detail"]
    report = staff.train("behaviour", "behaviour", label, scores=exam)["report"]
    readers = next(table for table in report["tables"] if table["key"] == "readers")
    assert [row[2] for row in readers["rows"]] == list(range(40, 50))
    assert (report["label"], report["features"][-1]) == ("Final", "Quiz")
    final.delete()
    assert staff.get("api_list").json() == []
