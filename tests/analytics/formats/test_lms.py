import csv
import json
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.formats import describe, read_gradebook

# For each format: the file, its items with their maxima, and each student's scores, attempts or groups.
FILES = {
    "Canvas gradebook": (
        "LastName,FirstName,ID,SIS Login ID,Section,Notes,Essay (7),Final Score (2026)\n"
        "Points Possible,,,,,,12.50,(read only)\nRoe,Ada,1,aroe,A,4,EX,0\nSum,Bo,2,bsum,A,,0.00,0\n",
        [("Essay", 12.5)],
        [["excused"], [0]],
    ),
    "Canvas quiz report": (
        "Name,ID,SISID,Attempt,ItemID,ItemType,Why?,EarnedPoints,Status,OverallScore\n"
        "Ada Roe,1,01,2,55,essay,So,0,Waiting,0\nAda Roe,1,01,1,55,essay,No,1.5,Graded,1.5\n",
        [("Why?", None)],
        [[[1.5], ["pending"]]],
    ),
    "Canvas roster": (
        "name,canvas_user_id,user_id,login_id,sections\n"
        "Ada,1,01,a,A\nBo,2,02,b,A and B\nCy,3,03,c,Art and Law\n",
        [],
        [["A"], ["A", "B"], ["Art and Law"]],
    ),
    "Moodle gradebook": (
        "Vorname,Nachname,E-Mail-Adresse,Test: Eins (Punkte),Test: Eins (Prozentsatz),Kurs gesamt (Punkte)\n"
        'Ada,Roe,a@uni.example,"7,50","75,00 %","7,50"\nBo,Sum,b@uni.example,-,-,-\n',
        [("Test: Eins", None)],
        [[7.5], [None]],
    ),
    "Moodle quiz report": (
        "Surname,First name,Email address,State,Started on,Grade/10.00,Q. 1 /4.00,Q. 2 /6.00\n"
        "Roe,Ada,a@uni.example,Finished,10 May 2026  9:05 AM,Not yet graded,4.00,Requires grading\n"
        "Roe,Ada,a@uni.example,Finished,9 May 2026  1:05 PM,0.00,0.00,-\n"
        "Sum,Bo,b@uni.example,-,-,-,-,-\nOverall average,,,,,0.00,2.00,0.00\n",
        [("Q. 1", 4), ("Q. 2", 6)],
        [[[0, None], [4, "pending"]], []],
    ),
    "Blackboard gradebook": (
        "Last Name,First Name,Username,"
        'Total [Total Pts: up to 9 Score] |1,"Lab [Total Pts: 2,000 Score] |2"\n'
        'Roe,Ada,aroe,9,"1,500.00"\nSum,Bo,bsum,,Needs Grading(8.00)\n',
        [("Lab", 2000)],
        [[1500], ["pending"]],
    ),
    "Blackboard quiz report": (
        "Username,Question ID,Question,Answer,Possible Points,Auto Score,Manual Score\n"
        "a,Question ID 1,Why?,x,2,0,1\na,Question ID 2,How?,y,3,3,\n"
        "b,Question ID 1,How?,y,3,0,\nb,Question ID 2,Why?,x,2,,\n",
        [("Why?", 2), ("How?", 3)],
        [[[1, 3]], [["pending", 0]]],
    ),
    "Brightspace gradebook": (
        "Username,Lab Points Grade <Numeric MaxPoints:5>,Lab Scheme Symbol,End-of-Line Indicator\n"
        "#a,4,80 %,#\n#b,,Exempt,#\n",
        [("Lab", 5)],
        [[4], ["excused"]],
    ),
    "Brightspace quiz report": (
        "Org Defined ID,FirstName,LastName,Attempt #,Q #,Q Text,Answer,Score,Out Of\n"
        "1,Ada,Roe,10,1,Why?,x,2,2\n1,Ada,Roe,10,1,Why?,y,2,2\n1,Ada,Roe,9,1,Why?,x,0,2\n",
        [("Why?", 2)],
        [[[0], [2]]],
    ),
    "gradebook": (
        "Marks,,,,,\nSurname,E-mail,Year,Joined,Essay /20,Total\n"
        "Roe,a@uni.example,2,1.5.2026,B+,0\nSum,b@uni.example,1,2.5.2026,11,11\n",
        [("Essay", 20)],
        [["B+"], [11]],
    ),
    "roster": ("Email\na@uni.example\nb@uni.example\n", [], [[], []]),
}


def save(path, text, how):
    rows = list(csv.reader(text.splitlines()))
    if how == "excel":
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        with path.open("w", newline="", encoding="utf-8" if how == "," else "utf-16") as file:
            csv.writer(file, delimiter=how).writerows(rows)
    return path


@pytest.mark.parametrize("how", [",", ";", "excel"])
@pytest.mark.parametrize("name", FILES)
def test_each_format_is_read_however_it_is_saved(tmp_path, name, how):
    text, items, values = FILES[name]
    found = describe(save(tmp_path / "file", text, how))
    assert (found["format"], [(item["title"], item["max"]) for item in found["items"]]) == (name, items)
    assert [list(student.values())[2] for student in found["students"]] == values


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("Canvas gradebook", "Points Possible", "Points\xa0Possible"),
        ("Canvas quiz report", ",55,", ",55.0,"),
        ("Brightspace quiz report", "Ada,Roe,9", "ADA,ROE,9"),
        ("Moodle gradebook", "E-Mail-Adresse", "E Mail Adresse"),
    ],
)
def test_another_spelling_changes_nothing(tmp_path, name, old, new):
    text = FILES[name][0]
    respelled = describe(save(tmp_path / "respelled", text.replace(old, new), ","))
    assert respelled == describe(save(tmp_path / "file", text, ","))


def test_semicolons_in_every_answer_do_not_become_the_separator(tmp_path):
    rows = "".join(f"S{n},{n},1,It rises; it falls,1.0,1\n" for n in range(9))
    text = f"name,id,attempt,7: Rise; or fall?,2.0,n correct\n{rows}"
    found = describe(save(tmp_path / "file", text, ","))
    assert found["items"] == [{"title": "Rise; or fall?", "max": 2, "id": "7"}]


def test_real_exports_give_what_is_expected(real_data):
    for name, expected in json.loads((real_data / "lms/expected.json").read_text())["files"].items():
        found = describe(real_data / "lms" / name)
        assert all(found[key] == expected[key] for key in ("kind", "items", "students")), name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,ID\nAda,1.23E+11\n", "rounded"),
        ("Name,ID\n", "no students"),
        ("ID,x,y\n1,2,3\n", "eye-tracker"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        describe(save(tmp_path / "file", text, ","))


@pytest.mark.parametrize("name", FILES)
@given(
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 20), st.text(',"\n-.1e%(/é', max_size=3)), max_size=4
    )
)
def test_a_damaged_file_is_read_whole_or_refused(tmp_path_factory, name, edits):
    text, path = FILES[name][0], tmp_path_factory.getbasetemp() / "damaged.csv"
    for start, length, put in edits:
        text = text[: start % (len(text) + 1)] + put + text[start % (len(text) + 1) + length :]
    path.write_text(text, "utf-8")
    with suppress(InputError):
        found = read_gradebook(path)
        json.dumps(found.describe(), allow_nan=False)
        rows = [row for student in found.students for row in student.attempts or [student.scores] if row]
        assert all(len(row) == len(found.items) for row in rows)


def test_scores_with_an_exponent_are_scores(tmp_path):
    (path := tmp_path / "marks.csv").write_text("Name,Quiz\nAnn Lee,7.50E+00\nBen Ng,1.00E+01\n")
    assert [student.scores for student in read_gradebook(path).students] == [[7.5], [10]]
