"""A simulated gradebook for the demo course, put through the real import."""

import random

from analytics.formats.lms.gradebook import EXCUSED, PENDING, Gradebook, Item, Score, Student
from readsense_site.courses.groups import Group
from readsense_site.courses.models import Course
from readsense_site.people.models import User
from readsense_site.rosters.accounts import connect
from readsense_site.rosters.importing import Choices, import_gradebook
from readsense_site.rosters.models import Entry

MAXIMA = {"Sampling quiz (simulated)": 10, "Causes essay (simulated)": 20, "Midterm (simulated)": 50}


def add_roster(course: Course, demo_student: User) -> None:
    chance = random.Random(0)

    def score(most: int) -> Score:
        options: list[Score] = [float(round(most * chance.betavariate(6, 2))), None, EXCUSED, PENDING]
        return chance.choices(options, [30, 1, 1, 1])[0]

    students = list(Group(course).students.select_related("person").order_by("pk"))
    rows = [
        Student(str(student), {"sis": f"{2600 + number:07}"}, scores=list(map(score, MAXIMA.values())))
        for number, student in enumerate(students)
    ]
    items = [Item(title, most) for title, most in MAXIMA.items()]
    who = {number: str(student.pk) for number, student in enumerate(students)}
    every_item = range(len(items))
    import_gradebook(
        course, Gradebook("gradebook", "", items, rows, []), Choices(who, every_item, every_item)
    )
    connect(Entry.objects.get(enrolment__person=demo_student.person), demo_student)
