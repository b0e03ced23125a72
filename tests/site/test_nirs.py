import csv
import io
import json
import zipfile
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analytics.errors import InputError
from analytics.models import Settings, train
from analytics.nirs.labels import class_of
from analytics.simulation.nirs import SimulatedStudy
from benchmarks.nirs.honesty import simulated_dataset
from readsense_site.jobs import outbox
from readsense_site.lab import deleting, importing, participants, recordings
from readsense_site.lab.models import Recording
from readsense_site.nirs import answers, decompositions, demo, runs, steps
from readsense_site.nirs.models import Answer, ChannelFeatures, Run, RunTrial, Step
from readsense_site.nirs.planning import is_outdated, start_run
from readsense_site.nirs.preparation import prepare
from readsense_site.nirs.trials import study_signals, study_trials
from readsense_site.predictions.estimates import of_participants
from readsense_site.predictions.models import Predictor
from tests.analytics.nirs.test_nirs_readers import nirx
from tests.lab_world import add, codes, new_study, states, zipped
from tests.models_world import Api
from tests.nirs_world import ONE_VIEW, TINY, haemoglobin_table, ready_study, simulated_files
from tests.world import run_jobs


@pytest.fixture(autouse=True)
def member(client, world, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    client.force_login(world.researcher)


@pytest.fixture
def study(world):
    return ready_study(world)


@pytest.fixture
def quick(monkeypatch):
    """For tests of the steps' order, in which the features do not matter."""
    monkeypatch.setattr("analytics.nirs.features.decompose", lambda x, *_: np.stack([x] * 6, axis=-2))


def url(route, study, *arguments):
    return reverse(f"nirs:{route}", args=[study.pk, *arguments])


def finished(study, **settings):
    run = start_run(study, **ONE_VIEW | settings)
    run_jobs()
    run.refresh_from_db()
    assert run.state == "done", run.message
    return run


def do_steps(count):
    for _ in range(count):
        job = outbox.claim([runs.STEP_JOB])
        steps.run_step(job.key)
        outbox.finish(job)


def table_file(text):
    return SimpleUploadedFile("answers.csv", text.encode())


@pytest.mark.parametrize("as_zip", [False, True])
def test_nirx_folders_become_one_recording_each(world, tmp_path, as_zip):
    files = {
        f"data/{folder}/{path.name}": path.read_bytes()
        for folder, aurora in [("sub-01", False), ("sub-02", True)]
        for path in nirx(tmp_path / folder, aurora).iterdir()
    }
    add(study := new_study(world), {"all.zip": zipped(files)} if as_zip else files)
    assert codes(study) == ["sub-01", "sub-02"]
    assert [one.recording.message for one in study_signals(study)] == ["2 channels"] * 2


def test_a_bad_file_fails_alone_and_answers_are_pointed_to_their_page(world):
    recordings, table = simulated_files()
    files = {
        "P01.snirf": recordings["P01.snirf"],
        "cut.snirf": recordings["P02.snirf"][:3000],
        "a.csv": table,
    }
    add(study := new_study(world), files)
    assert states(study) == {"P01.snirf": "imported", "cut.snirf": "failed", "a.csv": "failed"}
    assert "damaged" in study.uploads.get(path="cut.snirf").message
    assert "under Answers" in study.uploads.get(path="a.csv").message


def test_a_table_is_mapped_once_for_the_study(world, client):
    add(study := new_study(world), {"a.csv": haemoglobin_table("A", "B")})
    address = reverse("lab:columns", args=[study.pk, study.uploads.get().pk])
    proposal = {name: value for name, value in client.get(address).context["form"].initial.items() if value}
    assert "<td><bdi>0.2</bdi></td>" in client.get(address).text
    assert "x" in client.get(address, {"kind": "gaze"}).context["form"].fields
    assert client.post(address, proposal).context["form"].errors.keys() == {"unit"}
    client.post(address, proposal | {"unit": "mM"})
    add(study, {"b.csv": haemoglobin_table("C")})
    assert codes(study) == ["A", "B", "C"]
    page = client.get(url("recording", study, Recording.objects.first().pk))
    assert page.context["figure"]["data"][0]["y"][:3] == [0, 1000, 2000]


def test_trials_count_on_through_a_participants_recordings(world, client):
    recordings, _ = simulated_files()
    prepare(study := new_study(world), start_markers=["1"], duration_s=5)
    add(study, {"p7/run10.snirf": recordings["P01.snirf"], "p7/run2.snirf": recordings["P02.snirf"]})
    trials = study_trials(study, study_signals(study))
    assert [(one.signals.origin, one.trial.number) for one in trials[4:6]] == [
        ("p7/run2.snirf", 5),
        ("p7/run10.snirf", 6),
    ]
    page = client.post(url("answers", study), {"file": table_file("participant,trial,correct\np7,1,1")}).text
    assert "First 5 in <bdi>run2.snirf</bdi>; then 5 in <bdi>run10.snirf</bdi>." in page


def answered(study):
    trials = study_trials(study, study_signals(study))
    return {(one.signals.origin, one.index): one.answer[2:] for one in trials if one.answer.rating}


def test_answers_stay_with_their_trials_as_recordings_move_go_and_come(study):
    before, (first, second, third, fourth) = answered(study), [one.recording for one in study_signals(study)]
    for recording in (third, first, second):
        participants.reassign(recording, "P04")
    participants.reassign(Recording.objects.get(pk=second.pk), "P02")
    assert answered(study) == before
    deleting.delete_upload(first.upload)
    before = {trial: answer for trial, answer in before.items() if trial[0] != first.upload.path}
    assert (answered(study), len(before)) == (before, 15)
    add(study, {"P01.snirf.d/P04.snirf": simulated_files()[0][first.upload.path]})
    assert (answered(study), fourth.participant.recordings.count()) == (before, 3)


def test_answers_that_may_never_have_counted_a_deleted_recording_go_with_it(study):
    first, second, *_ = (one.recording for one in study_signals(study))
    second.participant.nirs_answers.all().delete()
    participants.reassign(second, "P01")
    deleting.delete_upload(first.upload)
    assert not second.participant.nirs_answers.exists()


def test_a_recording_whose_workers_kept_dying_is_tried_again_from_the_page(study, client):
    prepare(study, ppf=5)
    recordings.give_up(Recording.objects.first().pk)
    run_jobs()
    retry = reverse("lab:retry_recordings", args=[study.pk])
    assert retry in client.get(reverse("lab:study", args=[study.pk])).text
    client.post(retry)
    run_jobs()
    assert set(Recording.objects.values_list("state", flat=True)) == {"ready"}


def test_short_channels_stay_out_of_a_run_that_has_others(study):
    def shorten(index):
        for signals in study_signals(study):
            signals.channels[index]["distance_mm"] = 8
            signals.save()
        return start_run(study, **ONE_VIEW).channels

    pairs = study_signals(study)[0].pairs
    assert (shorten(0), shorten(1)) == (pairs[1:], pairs)


def test_merging_two_participants_keeps_each_answer_with_its_trial(study):
    first, second = study.participants.all()[:2]
    before, extra = answered(study), first.nirs_answers.create(trial=99, correct=True)
    with pytest.raises(InputError, match="answer for trial 99, but no such trial"):
        participants.rename(first, second.code, may_merge=True)
    extra.delete()
    participants.rename(first, second.code, may_merge=True)
    assert (answered(study), second.nirs_answers.count()) == (before, 10)


def test_answers_are_previewed_before_they_are_stored(study, client):
    Answer.objects.filter(participant__code="P01").delete()
    text = "who,trial,ok\np 1,1,yes\np 1,9,no\nP77,1,no\n"
    asked = client.post(url("answers", study), {"file": table_file(text)}).context
    assert asked["preview"] is None
    form = {"draft": asked["signed"], "participant": "who", "trial": "trial", "correct": "ok", "save": ""}
    shown = client.post(url("answers", study), form).context
    first = shown["preview"].matches[0]
    assert (first.matched, first.answers_without_trial, first.trials_without_answer) == (1, 1, 4)
    assert shown["preview"].unknown_codes == {"P77": 1}
    assert Answer.objects.count() == 15
    client.post(url("answers", study), form | {"draft": shown["signed"]})
    assert Answer.objects.count() == 17


def test_a_run_gives_the_numbers_of_the_library_and_later_runs_reuse_it(study, monkeypatch):
    settings = Settings(chromophores=["hbo"], imfs=[3], shuffles=255)
    expected = train("comprehension", simulated_dataset(TINY, "answer"), settings).report
    run = finished(study)
    for part in ("figures", "levels", "tables", "charts"):
        assert run.report[part] == expected[part]
    rows = run.trials.values_list("label", "vote_shares")
    assert np.mean([np.argmax(shares) != label for label, shares in rows]) == expected["error"]

    monkeypatch.setattr(decompositions, "trial_features", None)
    importing.import_upload(study.uploads.first().pk)  # as after a crash
    run_jobs()
    assert finished(study).report["figures"] == expected["figures"]
    prepare(study, excluded_channels=["S1_D1"])
    later = finished(study, symbols=[5, 6], forward_selection=True)
    assert (later.channels, later.notes[-1]) == (["S1_D2"], "20 of 20 decompositions came from earlier runs.")
    assert is_outdated(run)
    assert not is_outdated(later)


def test_only_missing_decompositions_are_planned(study, quick):
    def planned(**settings):
        run = start_run(study, **ONE_VIEW | settings)
        count = sum(len(step.pairs) for step in run.steps.all())
        run_jobs()
        return count

    prepare(study, excluded_channels=["S1_D1"])
    assert planned() == 20
    prepare(study, excluded_channels=[])
    assert [planned(), planned(seed=1), planned(method="emd")] == [20, 40, 40]
    prepare(study, high_hz=0.5)
    run_jobs()
    assert planned() == 40
    for run in study.nirs_runs.exclude(number=1):
        runs.delete(run)
    assert ChannelFeatures.objects.count() == 40


def test_a_run_is_cancelled_and_resumed_and_a_repeated_step_counts_once(study, client, quick):
    run = start_run(study, **ONE_VIEW)
    assert outbox.pending(runs.STEP_JOB).count() == runs.QUEUED_STEPS
    do_steps(3)
    steps.run_step(run.steps.filter(is_done=True).first().pk)
    client.post(url("cancel", study, 1))
    run_jobs()
    found = client.get(url("api_run", study, 1)).json()
    assert (found["state"], ChannelFeatures.objects.count()) == ("cancelled", 6)
    assert found["progress"]["share"] == pytest.approx(3 * run.steps.first().work / run.work_total)
    client.post(url("resume", study, 1))
    run_jobs()
    run.refresh_from_db()
    assert run.report["figures"] == finished(study).report["figures"]
    assert not Step.objects.exists()


def test_time_left_follows_the_pace_so_far(study, monkeypatch):
    run = start_run(study, **ONE_VIEW)
    run.work_total, run.work_done, run.work_done_before = 100, 40, 30
    monkeypatch.setattr("django.utils.timezone.now", lambda: run.started_at + timedelta(seconds=20))
    assert runs.progress_of(run).seconds_left == 120


def test_a_step_that_keeps_crashing_fails_its_run_which_can_go_on(study, quick):
    run = start_run(study, **ONE_VIEW)
    steps.give_up(run.steps.first().pk)
    run_jobs()
    assert Run.objects.get().state == "failed"
    runs.resume(run)
    run_jobs()
    assert Run.objects.get().state == "done"


def test_erasing_a_participant_repeats_a_finished_run_without_them_and_stops_a_run_in_progress(
    study, client, quick
):
    finished(study)
    running = start_run(study, **ONE_VIEW | {"seed": 1})
    do_steps(2)
    participants.erase(study.participants.get(code="P01"))
    assert not study.predictors.exclude(saved=None).exists()
    assert client.get(url("api_run", study, 1)).json()["report"] is None
    run_jobs()
    running.refresh_from_db()
    assert (running.state, running.message) == ("failed", steps.INPUTS_GONE)
    assert [model.objects.count() for model in (Answer, RunTrial, ChannelFeatures)] == [15, 30, 30]
    assert {row["participant"] for row in client.get(url("api_held_out", study, 1)).json()} == {
        "P02",
        "P03",
        "P04",
    }
    page = client.get(url("run", study, 1), follow=True).context
    assert (page["is_outdated"], page["report"]["people"]) == (False, 3)
    assert client.get(url("export", study, 1)).status_code == 200


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda study: Answer.objects.all().delete(), "No usable trial has a label"),
        (lambda study: Answer.objects.update(correct=True), "two classes"),
        (lambda study: Answer.objects.filter(participant__code__gt="P02").delete(), "at least 3 people"),
        (lambda study: prepare(study, excluded_channels=TINY.pairs), "No channel is left"),
        (lambda study: prepare(study, ppf=5), "still being converted"),
        (lambda study: [start_run(study, **ONE_VIEW) for _ in range(3)], "3 runs going"),
    ],
)
def test_a_run_that_cannot_work_is_refused_at_once(study, spoil, cause):
    spoil(study)
    with pytest.raises(InputError, match=cause):
        start_run(study, **ONE_VIEW)


def test_the_export_has_features_results_and_parameters_and_text_stays_text(study, client, quick):
    participants.rename(study.participants.get(code="P01"), "=<b>1")
    run = finished(study, imfs=[1, 2])
    assert "&lt;b&gt;1" not in client.get(url("run", study, 1), follow=True).text  # It has no signal
    Predictor.objects.update(report=run.report | {"has_signal": True})
    assert "=&lt;b&gt;1" in client.get(url("run", study, 1), follow=True).text
    Predictor.objects.update(report=run.report)
    assert '"=\\u0026lt;b\\u0026gt;1"' in client.get(url("channels", study)).text
    archive = zipfile.ZipFile(io.BytesIO(client.get(url("api_export", study, 1)).getvalue()))
    features, held_out = (
        list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
        for name in ("features.csv", "held_out_predictions.csv")
    )
    assert (len(features), len(held_out), held_out[0]["participant"]) == (80, 20, "'=<b>1")
    assert (
        json.loads(archive.read("parameters.json")).items() >= {"ppf": 6, "imfs": [1, 2], "seed": 0}.items()
    )
    assert json.loads(archive.read("report.json")) == run.report
    offered = [*archive.namelist(), *held_out[0], *client.get(url("api_held_out", study, 1)).json()[0]]
    assert [name for name in offered if "estimate" in name] == []
    assert of_participants(study.participants.values_list("pk", flat=True)) == {}


def test_a_trials_page_shows_the_statistics_that_its_run_used(study, client):
    prepare(study, excluded_channels=["S1_D1"])
    finished(study, labeling="rating", seed=4)
    archive = zipfile.ZipFile(io.BytesIO(client.get(url("export", study, 1)).getvalue()))
    first = next(csv.DictReader(io.StringIO(archive.read("features.csv").decode("utf-8-sig"))))
    report = client.get(url("run", study, 1), follow=True).context
    page = client.get(
        f"{url('trial', study, report['listing'].page[0].recording, 1)}?{report['trial_query']}"
    )
    shown = page.context["statistics"]
    assert shown == pytest.approx({name: float(first[name]) for name in shown}, rel=1e-5)


def test_averages_are_over_people_by_class(study, client):
    traces = client.get(url("trials", study), {"labeling": "answer"}).context["figures"]["HbO"]["data"]
    lines = {trace["name"]: trace["y"] for trace in traces if "name" in trace}
    assert lines.keys() == {"Not understood", "Understood"}
    assert all(abs(np.mean(line[:7])) < 1e-4 < line[-1] for line in lines.values())


@pytest.mark.parametrize(
    "given",
    [
        {"ppf": 0},
        {"high_hz": 6},
        {"end_marker": "1"},
        {"duration_s": 5},
        {"start_markers": ["9"]},
        {"pff": 6},
    ],
)
def test_the_api_names_the_setting_that_is_wrong(study, client, given):
    response = client.patch(url("api_settings", study), given, "application/json")
    assert (response.status_code, response.json().keys()) == (400, given.keys())


def test_the_api_goes_from_settings_to_a_report(world, client, quick):
    recordings, table = simulated_files()
    add(study := new_study(world), recordings)
    assert "which markers" in client.post(url("api_runs", study), {}, "application/json").json()["detail"]
    rule = {"start_markers": ["1"], "end_marker": "2", "motion_correction": True}
    assert client.patch(url("api_settings", study), rule, "application/json").json().items() >= rule.items()
    run_jobs()
    for preview, stored in [(True, 0), (False, 20)]:
        answer = client.post(
            url("api_answers", study), {"file": table_file(table.decode()), "preview": preview}
        )
        assert (answer.json()["matched"], Answer.objects.count()) == (20, stored)
    recording = client.get(url("api_recording", study, Recording.objects.first().pk)).json()
    assert (len(recording["trials"]), recording["channels"][0]["problems"]) == (5, [])
    assert client.post(url("api_runs", study), ONE_VIEW, "application/json").status_code == 201
    run_jobs()
    assert client.get(url("api_runs", study)).json()["results"][0]["report"]["trials"] == 20


def test_the_demo_runs_by_itself_and_gives_a_model_for_other_studies(world, client, settings):
    study = demo.create_demo_study(world.researcher)
    run_jobs()
    report = study.nirs_runs.get().report
    assert study.is_simulated
    assert report["has_signal"]
    assert "S2_D2" in report["figures"]["final"]["channels"]
    home, model = Api(world.researcher, study), study.predictors.get()
    own = home.get("api_estimates", model.pk, model.applications.get().pk).json()["estimates"]
    assert (len(own), sum(row["is_held_out"] for row in own)) == (6 * 14, report["trials"])

    newcomers = SimulatedStudy(people=2, trials=6, channels=4, reading_s=(25, 60), seed=9)
    recordings, _ = simulated_files(newcomers)
    prepare(other := new_study(world), start_markers=["1"], end_marker="2")
    add(other, {"P01.snirf": recordings["P01.snirf"]})
    found = {"model": {"id": model.pk}}
    application = home.apply(found, "nirs", place=f"study:{other.pk}")["application"]["id"]
    add(other, {"P02.snirf": recordings["P02.snirf"], "P03.snirf": simulated_files()[0]["P03.snirf"]})
    applied = home.get("api_estimates", model.pk, application).json()
    truth = [class_of(answer, "answer") for _, own in newcomers.participants() for answer in own]
    assert np.mean([row["value"] for row in applied["estimates"]] == np.array(truth)) > 0.7
    assert ["montage differs" in why for why in applied["application"]["skipped"]] == [True]
    assert home.get("estimates", model.pk, application).status_code == 200
    first = other.participants.get(code="P01").pk
    shown = of_participants([first])[first][0]
    assert (shown.subject, shown.error, shown.is_held_out) == ("fNIRS comprehension", report["error"], False)

    prepare(other, high_hz=0.5)
    run_jobs()
    assert "high edge" in home.get("api_estimates", model.pk, application).json()["application"]["message"]
    assert of_participants([first]) == {}

    given, everyone = answers.stored_answers(study), list(study.participants.values_list("pk", flat=True))
    for table, estimated in ([one._replace(correct=True) for one in given], 0), (given, 6):
        answers.store(study, answers.match(study, table))
        run_jobs()
        assert len(of_participants(everyone)) == estimated
    prepare(study, excluded_channels=["S2_D2"])
    run_jobs()
    assert of_participants(everyone) == {}
    settings.INFERENCE_ALLOWED = False
    assert client.get(url("api_held_out", study, 1)).json() == []
    assert (
        "held_out_predictions.csv"
        not in zipfile.ZipFile(io.BytesIO(client.get(url("export", study, 1)).getvalue())).namelist()
    )


def test_the_api_of_models_starts_a_run_and_deleting_the_model_deletes_it(study, world, quick):
    lab = Api(world.researcher, study)
    choice = {"kind": "comprehension", "data": "nirs", "label": "answer"}
    assert "imfs" in lab.post("api_list", **choice, settings={"imfs": [9]}).json()["detail"]
    model_id = lab.post("api_list", **choice, settings={"imfs": [1], "method": "emd"}).json()["id"]
    run_jobs()
    assert lab.get("api_model", model_id).json()["report"]["figures"]["views"] == 3
    assert Run.objects.get().parameters["method"] == "emd"
    lab.client.delete(lab.place.url("api_model", model_id))
    assert (Run.objects.count(), ChannelFeatures.objects.count()) == (0, 0)


def test_answers_wait_for_a_better_copy_of_the_only_recording(study):
    def given():
        return [one.answer for one in study_trials(study, study_signals(study))]

    before = given()
    deleting.delete_upload(study.uploads.get(path="P01.snirf"))
    add(study, {"P01.snirf": simulated_files()[0]["P01.snirf"]})
    assert given() == before
    deleting.delete_upload(study.uploads.get(path="P01.snirf"))
    participants.rename(kept := study.participants.get(code="P01"), "Ann")
    add(study, {"P01.snirf": simulated_files()[0]["P01.snirf"]})
    participants.rename(study.participants.get(code="P01"), "Ann", may_merge=True)
    participants.rename(kept, "P01")
    assert given() == before


@pytest.mark.parametrize(("deleted", "kept"), [(["P01", "P02"], []), (["P02", "P01"], [1, 2, 3, 4, 5])])
def test_answers_that_were_renumbered_do_not_wait_for_other_files(study, deleted, kept):
    merged = participants.rename(study.participants.get(code="P02"), "P01", may_merge=True)
    for name in deleted:
        deleting.delete_upload(study.uploads.get(path=f"{name}.snirf"))
    assert sorted(Answer.objects.filter(participant=merged.pk).values_list("trial", flat=True)) == kept
