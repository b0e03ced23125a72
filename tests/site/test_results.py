import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from analytics.pointer import analyse_visit
from analytics.simulation.visits import BATCH_MS, Habit, simulate_visit
from analytics.visit import Block, BlockKind, Visit
from analytics.visit.wire import encode_batch
from readsense_site.courses import changes
from readsense_site.courses.blocks import block_ids
from readsense_site.courses.groups import set_sections
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Role
from readsense_site.jobs.models import Job
from readsense_site.people.models import Person
from readsense_site.results.classes import typical_layout
from readsense_site.results.models import StudentSummary, VisitResult
from readsense_site.results.tally import Tally, add_up
from readsense_site.results.tasks import warm_up
from readsense_site.tracking.ingest import ingest
from readsense_site.tracking.tokens import issue_token
from tests.world import COURSE_SITE, agree, publish_reading, read, run_jobs, start_visit

HEADING = {"kind": BlockKind.HEADING, "level": 2, "words": 2}
NOTES = [
    Block(text_hash=1, **HEADING),
    Block(text_hash=2, words=80),
    Block(text_hash=3, **HEADING),
    Block(text_hash=4, words=80),
]


@pytest.fixture
def notes(world):
    return world.course.pages.create(origin=COURSE_SITE, path="/notes")


@pytest.fixture
def api(client, world):
    def get(path, user=world.instructor, **query):
        run_jobs()
        client.force_login(user)
        return client.get(f"/api/courses/{world.course.pk}/{path}", query).json()

    return get


def snapshot(client, world, blocks, texts, html="<p>Hi</p>", sender=None, **fields):
    described = [
        {name: getattr(block, name) for name in Block.__slots__} | {"text": text}
        for block, text in zip(blocks, texts, strict=True)
    ]
    body = {
        "token": issue_token(sender or world.staff),
        "page": "/notes",
        "title": "Notes",
        "html": html,
        "css": "",
    }
    body = json.dumps(body | {"blocks": described} | fields)
    client.force_login(world.instructor)
    return client.post("/t/snapshot", body, "text/plain", headers={"origin": COURSE_SITE}).json()


@given(st.lists(st.dictionaries(st.integers(1, 12), st.integers(0, 99)), max_size=6))
def test_tallies_add_up_by_block_whatever_their_order(parts):
    tallies = [
        Tally(np.array(list(part), np.int64), {"s": np.array(list(part.values()), float)}) for part in parts
    ]
    total = add_up(Tally.from_bytes(tally.to_bytes()) for tally in tallies).over(range(1, 13))
    expected = [sum(part.get(block, 0) for part in parts) for block in range(1, 13)]
    assert total.per_block.get("s", np.zeros(12)).tolist() == expected


def test_the_site_reports_what_the_library_computes(world, notes, api):
    visit = read(world.enrolment, notes, NOTES)
    analysis = analyse_visit(Visit.from_batches(visit.raw_batches()))
    report = api(f"students/{world.enrolment.pk}/pages/{notes.pk}/")
    assert [block["dwell_s"] for block in report["blocks"]] == pytest.approx(analysis.dwell_s)
    assert [row["seconds"] for row in report["behaviour"]["patterns"]] == pytest.approx(analysis.pattern_s)
    matrix = api(f"students/{world.enrolment.pk}/interest-matrix/")
    assert [row["w_s"] for row in matrix] == pytest.approx(analysis.focus_s[analysis.focus_s > 0])
    assert [np.hypot.reduce([row[axis] for axis in "xyz"]) for row in matrix] == pytest.approx(
        [1] * len(matrix)
    )


def test_class_heat_is_the_mean_over_screens_of_any_width(world, notes, api):
    read(world.enrolment, notes, NOTES, Habit.CAREFUL)
    read(world.classmate_enrolment, notes, NOTES, Habit.PHONE)
    merged = api(f"pages/{notes.pk}/")["heat"]["view"]
    own = [
        api(f"students/{each.pk}/pages/{notes.pk}/")["heat"]["view"]
        for each in (world.enrolment, world.classmate_enrolment)
    ]
    assert len(merged) == 4
    for block, cells in merged.items():
        assert cells == pytest.approx(np.mean([heat[block] for heat in own], axis=0), abs=1e-3)


def test_a_reader_who_stops_early_did_not_reach_the_end(world, notes, api):
    long = [Block(text_hash=number, words=90) for number in range(40)]
    read(world.enrolment, notes, long, Habit.STILL)
    read(world.classmate_enrolment, notes, long, Habit.STOPS_EARLY)
    assert [(row["readers"], row["finished"]) for row in api("pages/")] == [(2, 1)]
    reach = api(f"pages/{notes.pk}/")["reach"]
    assert (reach[20], reach[80]) == (1, 0.5)


def test_seeing_the_start_of_a_long_last_block_is_not_reaching_the_end(world, notes, api):
    batches = simulate_visit([Block(text_hash=1, words=3000)], Habit.STILL, 0)
    ingest(start_visit(agree(world.enrolment)), map(encode_batch, batches[:6]))
    assert 0 < api(f"students/{world.enrolment.pk}/")["progress"] < 0.3


def test_a_gap_is_not_reading_time_and_a_late_batch_fills_it(world, api):
    batches = [encode_batch(batch) for batch in simulate_visit(NOTES, Habit.CAREFUL, 0)]
    visit = start_visit(agree(world.enrolment))
    ingest(visit, batches[:5] + batches[10:])
    with_gap_s = api(f"students/{world.enrolment.pk}/")["reading_s"]
    ingest(visit, batches[5:10])
    assert api(f"students/{world.enrolment.pk}/")["reading_s"] == pytest.approx(
        with_gap_s + 5 * BATCH_MS / 1000
    )


def test_results_of_an_older_method_are_redone_at_start(world, notes, api):
    read(world.enrolment, notes, NOTES)
    before = api("students/")
    VisitResult.objects.update(method_version=0, reading_s=1)
    warm_up(0)
    assert api("students/") == before
    assert VisitResult.objects.get().reading_s > 1


def test_staff_cannot_tell_withdrawing_from_never_starting(client, world, notes, api):
    visit = read(world.enrolment, notes, NOTES)
    run_jobs()
    agree(world.enrolment, False)
    client.force_login(world.instructor)
    assert (
        client.get(
            reverse("dashboards:visit", args=[world.course.pk, world.enrolment.pk, visit.pk])
        ).status_code
        == 404
    )
    withdrawn, absent = (
        api(f"students/{each.pk}/") | {"id": 0, "name": ""}
        for each in (world.enrolment, world.classmate_enrolment)
    )
    assert withdrawn == absent
    assert {row["reading_s"] for row in api("students/")} == {None}
    world.course.pages.update(title="Notes")  # Untitled, it would be hidden altogether
    assert (api(f"pages/{notes.pk}/")["heat"], api("interests/")["students"], api("")["days"]) == ({}, [], {})
    assert api(f"students/{world.enrolment.pk}/", world.student)["reading_s"] > 0


def test_a_section_filters_class_results(client, world, notes, api):
    read(world.enrolment, notes, NOTES)
    read(world.classmate_enrolment, notes, NOTES, Habit.SKIMMER)
    set_sections(world.course, {world.enrolment.pk: ["A", "B"], world.classmate_enrolment.pk: ["B"]})
    assert [api(f"pages/{notes.pk}/", section=name)["readers"] for name in ("A", "B", "")] == [1, 2, 2]
    client.post(reverse("dashboards:choose_section", args=[world.course.pk]), {"section": "A"})
    assert "Classmate" not in client.get(reverse("dashboards:students_csv", args=[world.course.pk])).text
    assert len(api("students/")) == 2


def test_blocks_are_matched_by_author_id_then_text_and_never_by_position(world, notes):
    named, plain = Block(author_id="intro", text_hash=1), Block(text_hash=2)
    first = block_ids(notes, [named, plain, Block(text_hash=3)])
    edited = block_ids(
        notes, [replace(plain, author_id="new-id"), replace(named, text_hash=9), Block(text_hash=8)]
    )
    assert edited[:2] == [first[1], first[0]]
    assert edited[2] not in first


def test_a_block_that_only_one_reader_has_is_left_out_of_the_class_view():
    assert typical_layout([[90, 1, 2], [91, 1, 2], [1, 2, 3]]) == [1, 2]


def test_topics_follow_headings_and_mark_up_and_new_text_joins_its_section(world, notes):
    def topics(blocks):
        return [notes.blocks.get(pk=pk).topic for pk in block_ids(notes, blocks)]

    first, also_first, second, _, marked = topics([*NOTES, Block(text_hash=5, topic="Ethics")])
    assert (first == also_first != second, str(marked)) == (True, "Ethics")
    assert (
        topics([Block(text_hash=7, **HEADING), NOTES[1], Block(text_hash=6), *NOTES[2:]])[:3] == [first] * 3
    )


def test_a_students_interest_is_the_section_that_held_them_and_follows_edits(client, world, api):
    page = publish_reading(world.course)
    read(world.enrolment, page, appeal=[1, 4, 0.2, 0.2], seed=2)

    def interests():
        report = api(f"students/{world.enrolment.pk}/")
        return report["areas"][0]["topic"], {row["topic"]: row for row in report["interests"]}

    main, before = interests()
    assert main == "Cats"
    cats, tides = (
        reverse("dashboards:topic", args=[world.course.pk, before[name]["topic_id"]])
        for name in ("Cats", "Tides")
    )
    client.post(cats, {"name": "Felines", "x": 0, "y": 0, "z": 0.5})
    main, after = interests()
    assert (main, after["Felines"]["z"]) == ("Felines", 1)
    last = page.blocks.order_by("pk").last()
    client.post(
        reverse("dashboards:retag", args=[world.course.pk, page.pk]),
        {"blocks": [last.pk], "new_topic": "Sea"},
    )
    assert "Sea" in interests()[1]
    client.post(tides, {"merge_into": before["Cats"]["topic_id"]})
    merged = interests()[1]
    assert set(merged) == {"Felines", "Sea"}
    assert sum(row["focus_s"] for row in merged.values()) == pytest.approx(
        sum(row["focus_s"] for row in before.values())
    )


def test_a_snapshot_gives_text_once_accepted_and_students_get_only_what_they_saw(client, world, notes, api):
    public = replace(NOTES[1], author_id="exercise")
    staff_view = [Block(text_hash=50, **HEADING), replace(public, text_hash=51), *NOTES[2:]]
    preview = snapshot(client, world, staff_view, ["SECRET heading", "SECRET answer", "Tides", "The moon"])[
        "preview_url"
    ]
    assert not notes.blocks.exists()
    client.post(preview, {"accept": ""})
    visit = read(world.enrolment, notes, [public, *NOTES[2:]])
    reading = f"students/{world.enrolment.pk}/pages/{notes.pk}/"
    assert [block["text"] for block in api(reading)["blocks"]] == ["SECRET answer", "Tides", "The moon"]
    assert [block["text"] for block in api(reading, world.student)["blocks"]] == ["", "Tides", "The moon"]
    own = f"/courses/{world.course.pk}/students/{world.enrolment.pk}/"
    for path in (
        "",
        "interest-matrix.csv",
        f"pages/{notes.pk}/",
        f"pages/{notes.pk}/passages.csv",
        f"visits/{visit.pk}/",
    ):
        response = client.get(own + path)
        assert (response.status_code, "SECRET" in response.text) == (200, False)
    client.force_login(world.instructor)
    client.post(preview)
    assert {block["text"] for block in api(reading)["blocks"]} == {""}


def test_a_snapshot_is_staffs_to_send_and_carries_nothing_active(client, world):
    assert snapshot(client, world, [], [], sender=agree(world.enrolment))["refused"] == "token"
    html = (
        '<p onclick="run()" class="kept">Hi</p><script>run()</script><iframe src="https://out.example"></iframe>'
        '<img src="https://out.example/a.png"><img src="/relative"><a href="javascript:run()">x</a>'
        '<meta http-equiv="refresh" content="0;https://out.example"><input value="run()">'
    )
    fields = {"css": "</style><script>", "body": {"onload": "run()", "class": '"><script>'}}
    response = client.get(snapshot(client, world, [], [], html, **fields)["preview_url"] + "document/")
    assert 'class="kept"' in response.text
    assert not any(part in response.text for part in ("run()", "out.example", "/relative"))
    assert "<script" not in response.text.partition("</style>")[2]
    assert response["Content-Security-Policy"].startswith("sandbox allow-same-origin; default-src 'none'")


def test_users_text_stays_text_in_pages_charts_and_spreadsheets(client, world, notes):
    name = '=1+1<a href="x">'
    Person.objects.filter(pk=world.student.person_id).update(name=name)
    read(world.enrolment, notes, [replace(block, topic=name) for block in NOTES])
    run_jobs()
    client.force_login(world.instructor)
    course = f"/courses/{world.course.pk}/"
    for path in (
        "",
        "students/",
        "interests/",
        "topics/",
        f"students/{world.enrolment.pk}/",
        f"pages/{notes.pk}/",
    ):
        text = client.get(course + path).text
        assert "=1+1&lt;a" in text
        assert not any(tag in text for tag in ('<a href="x"', r"\u003Ca href"))
    header, row = csv.reader(io.StringIO(client.get(course + "interests.csv").text))
    assert header[2] == row[1] == f"'{name}"


def test_the_class_list_sorts_and_searches_with_no_data_always_last(client, world, notes):
    zoe = enrol(world.course, Person.objects.create(name="Zoë"), Role.STUDENT)
    read(world.enrolment, notes, NOTES, Habit.SKIMMER)
    read(zoe, notes, NOTES)
    run_jobs()
    client.force_login(world.instructor)

    def names(**query):
        response = client.get(reverse("dashboards:students", args=[world.course.pk]), query)
        return [row.name for row in response.context["listing"].page]

    assert names(sort="reading_s") == ["Student", "Zoë", "Classmate"]
    assert names(sort="-reading_s") == ["Zoë", "Student", "Classmate"]
    assert names(search=" ZOE", sort="__class__") == ["Zoë"]


def test_ids_from_another_course_are_not_found_under_ones_own(client, world):
    page = publish_reading(world.course)
    visit = read(world.enrolment, page)
    run_jobs()
    outsider = enrol(world.other_course, world.stranger.person, Role.STUDENT)
    client.force_login(world.other_instructor)
    for path in (
        f"pages/{page.pk}/",
        f"students/{world.enrolment.pk}/",
        f"students/{agree(outsider).pk}/visits/{visit.pk}/timeline.csv",
        f"topics/{world.course.topics.first().pk}/",
        f"snapshots/{page.snapshots.get().pk}/document/",
        f"read/{page.pk}/",
    ):
        assert client.get(f"/courses/{world.other_course.pk}/{path}").status_code == 404, path


def test_a_greeting_by_name_does_not_send_the_whole_class_to_be_recomputed(world, notes):
    read(world.enrolment, notes, NOTES)
    run_jobs()
    before = StudentSummary.objects.get().updated_at
    read(world.classmate_enrolment, notes, [*NOTES, Block(text_hash=77, words=30)])
    run_jobs()
    own, classmates = StudentSummary.objects.order_by("pk")
    assert own.updated_at == before
    assert sum(words for _, words, _ in classmates.topics.values()) > 160


def test_greetings_above_the_first_heading_share_one_topic(world, notes):
    for text_hash in (71, 72, 73):
        block_ids(notes, [Block(text_hash=text_hash, words=3), *NOTES])
    assert world.course.topics.count() == 3


def test_a_withdrawal_needs_no_job_and_its_summary_is_stored_after_the_next_start(world, notes, api):
    read(world.enrolment, notes, NOTES)
    run_jobs()
    agree(world.enrolment, False)
    Job.objects.update(has_failed=True)
    assert api("")["readers"] == 0
    assert not world.course.summaries.exists()
    changes.resume()
    run_jobs()
    assert world.course.summaries.get().readers == 0


def test_deleting_a_page_takes_it_out_of_every_result(client, world, notes, api):
    read(world.enrolment, notes, NOTES)
    assert api("")["readers"] == 1
    client.post(reverse("dashboards:delete_page", args=[world.course.pk, notes.pk]))
    assert (api("")["readers"], api("pages/"), api("topics/")) == (0, [], [])


def test_a_topics_name_leaves_out_its_headings_link_icon(client, world, notes):
    texts = ["Rivers\uf0c1", "Silt", "Tides ¶", "Moon"]
    client.post(snapshot(client, world, NOTES, texts)["preview_url"], {"accept": ""})
    assert [str(topic) for topic in world.course.topics.all()] == ["Rivers", "Tides"]
