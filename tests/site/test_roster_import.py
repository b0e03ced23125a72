import json

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from readsense_site.courses import members
from readsense_site.people.models import Identity, Person
from readsense_site.rosters.models import Entry
from tests.roster_world import client_of, confirm, entry_of, import_file, preview, scores_seen


def test_real_exports_show_their_students_and_importing_again_adds_nobody(world, real_data):
    for name, expected in json.loads((real_data / "lms/expected.json").read_text())["files"].items():
        course = members.create_course(name, world.instructor.person)
        data = (real_data / "lms" / name).read_bytes()
        for _ in range(2):
            page = preview(world.instructor, course, data, name)
            assert page.context["gradebook"].describe()["students"] == expected["students"]
            confirm(page)
        active = [student for student in expected["students"] if student.get("active", True)]
        assert course.enrolments.count() == len(active) + 1
        assert course.score_items.count() == len(expected["items"])


def test_files_with_different_ids_meet_in_one_student_and_blank_is_not_zero(world):
    import_file(world)
    import_file(world, "Username,Student ID,Essay /20\naroe,41,19\nblund,42,\n")
    import_file(world, "Username,Exam\nAROE,0\nblund,EX\n")
    staff = client_of(world.instructor)
    assert Entry.objects.count() == 2
    assert scores_seen(staff, entry_of("Ada Roe").enrolment) == [19, 0]
    assert scores_seen(staff, entry_of("Bo Lund").enrolment) == [None, "excused"]
    assert [str(section) for section in entry_of("Bo Lund").enrolment.sections.all()] == ["B"]
    table = staff.get(reverse("rosters:scores_csv", args=[world.course.pk])).text
    assert table.splitlines()[2] == "Bo Lund,42,,blund,,,excused"


def test_a_name_only_raises_a_question_and_the_answer_is_remembered(world):
    import_file(world)
    ada, text = entry_of("Ada Roe").enrolment, 'Name,Username,Exam\n"Roe, Ada",aroe,5\n'
    assert "Left out 1 row" in import_file(world, text).text
    import_file(world, text, **{"row-0": str(world.staff.pk)})
    assert scores_seen(client_of(world.instructor), ada) == [17]
    import_file(world, text, **{"row-0": str(ada.pk)})
    assert preview(world.instructor, world.course, text).context["matched"][0].candidates == [ada]
    assert scores_seen(client_of(world.instructor), ada) == [17, 5]


def test_ids_that_disagree_are_unclear(world):
    import_file(world)
    for rows in ("X,ada@uni.example,42\n", "X,ada@uni.example,99\n", "X,,7\nY,,7\n"):
        page = preview(world.instructor, world.course, f"Name,Email,Student ID\n{rows}")
        assert len(page.context["unclear"]) == rows.count("\n")


def test_an_import_never_reaches_a_person_outside_its_course(world):
    import_file(world, "Name,Email\nX,stranger@example.org\nY,instructor@example.org\n")
    confirm(preview(world.other_instructor, world.other_course, "Name,Email\nZ,stranger@example.org\n"))
    assert not world.stranger.person.enrolments.exists()
    assert sorted(Entry.objects.values_list("enrolment__person__name", flat=True)) == ["X", "Z"]


def test_unposted_canvas_scores_start_as_staff_only(world):
    header = "Student,ID,SIS Login ID,Section,Essay (1),Exam (2)\n,,,,,Manual Posting\n"
    import_file(world, f'{header}Points Possible,,,,10,10\n"Roe, Ada",7,aroe,A,8,3\n')
    entry = entry_of("Roe, Ada")
    student = client_of(world.stranger)
    student.logout()
    student.post(reverse("rosters:code"), {"code": entry.unused_code})
    assert scores_seen(student, entry.enrolment) == [8]
    assert scores_seen(client_of(world.instructor), entry.enrolment) == [8, 3]


def test_two_quizzes_keep_their_own_questions(world):
    for name, points in (("one.csv", 1), ("two.csv", 2), ("one (1).csv", 3)):
        import_file(world, f"Name,Username,State,Grade/5,Q. 1 /5\nAda,a,Finished,{points},{points}\n", name)
    assert scores_seen(client_of(world.instructor), entry_of("Ada").enrolment) == [3, 2]


def test_a_removed_student_or_course_leaves_nobody_behind(world, django_capture_on_commit_callbacks):
    before = Person.objects.count()
    import_file(world, "Name,Email\nAda Roe,ada@uni.example\nNo Id,\nS,student@example.org\n")
    with django_capture_on_commit_callbacks(execute=True):
        members.remove(entry_of("Ada Roe").enrolment)
    assert Person.objects.count() == before + 1
    with django_capture_on_commit_callbacks(execute=True):
        world.course.delete()
    assert (Person.objects.count(), Identity.objects.count()) == (before, 0)


def test_a_file_about_something_else_names_the_cause(world):
    assert "No column says who" in preview(world.instructor, world.course, "x,y\n1,2\n").text


def test_an_import_needs_no_query_per_student(world):
    rows = "".join(f"S {n},s{n}@uni.example,{n % 9}\n" for n in range(500))
    with CaptureQueriesContext(connection) as queries:
        import_file(world, f"Name,Email,Essay\n{rows}")
    assert (Entry.objects.count(), len(queries) < 130) == (500, True)


def test_opening_the_previews_address_explains_itself(world):
    url = reverse("rosters:upload", args=[world.course.pk])
    page = client_of(world.instructor).get(url, headers={"Accept": "text/html"})
    assert (page.status_code, "That form was not sent" in page.text) == (405, True)


def test_a_preview_holds_only_for_its_own_course(world):
    signed = preview(world.instructor, world.course, "Name,ID\nAda,1\n").context["signed"]
    other = members.create_course("Other", world.instructor.person)
    form = {"draft": signed, "row-0": "take"}
    page = client_of(world.instructor).post(reverse("rosters:upload", args=[other.pk]), form, follow=True)
    assert ("no longer holds" in page.text, Entry.objects.count()) == (True, 0)


def test_sending_a_preview_twice_adds_nobody_twice(world):
    page = preview(world.instructor, world.course, "Name,ID\nAda,1\nNo Id,\n")
    confirm(page)
    confirm(page)
    assert Entry.objects.count() == 2
