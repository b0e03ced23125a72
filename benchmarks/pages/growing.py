"""Grows the pool into a class. Each student's own rows are copied; the product sums up the class."""

import random
from collections.abc import Iterator
from typing import Any

from django.db import connection, transaction
from django.db.models import Field, Max, Model, QuerySet

from analytics.formats.lms.gradebook import Gradebook, Item, Student
from benchmarks.pages import pool
from readsense_site.courses.groups import Group, set_sections
from readsense_site.courses.models import Course
from readsense_site.demo.course import FAMILY_NAMES, GIVEN_NAMES
from readsense_site.lab.models import Study
from readsense_site.people.models import Person, User
from readsense_site.profiles import linking, sharing
from readsense_site.profiles.models import Admission
from readsense_site.rosters.accounts import connect
from readsense_site.rosters.importing import Choices, import_gradebook

STUDENTS_PER_SECTION = 50
SCORES = 12


def grow(students: int, seed: int) -> None:
    chance, course = random.Random(seed), Course.objects.get()
    with transaction.atomic():
        copy_people(Person.objects.filter(is_simulated=True), students // pool.STUDENTS - 1)
        members = list(Group(course).students.select_related("person").order_by("pk"))
        for number, member in enumerate(members):
            names = (chance.choice(each.split()) for each in (GIVEN_NAMES, FAMILY_NAMES))
            member.person.name = f"{' '.join(names)} {number}"
            member.person.save()
    sections = range(1, len(members) // STUDENTS_PER_SECTION + 1)
    set_sections(course, {member.pk: [f"Section {chance.choice(sections)}"] for member in members})
    items = [Item(f"Simulated quiz {number + 1}", 20) for number in range(SCORES)]
    rows = [
        Student(str(member), {"sis": f"{member.pk:07}"}, scores=[float(chance.randint(5, 20)) for _ in items])
        for member in members
    ]
    who = {number: str(member.pk) for number, member in enumerate(members)}
    import_gradebook(
        course, Gradebook("gradebook", "", items, rows, []), Choices(who, range(SCORES), range(SCORES))
    )
    account = User.objects.create(email="student@example.org", person=members[0].person)
    connect(members[0].roster_entry, account)
    for study in Study.objects.all():
        admission = Admission.objects.create(course=course, study=study)
        pairs = zip(study.participants.all(), members, strict=False)
        linking.link(admission, [(participant.pk, member.pk) for participant, member in pairs])
        for link in admission.links.all():
            sharing.choose(link, True)
    pool.run_jobs()


def copy_people(people: QuerySet[Person], copies: int) -> None:
    """With every row that they own, in any app. A copy's ids are its original's plus a whole stride."""
    owned = dict(owned_rows(people))
    strides = {model: model._base_manager.aggregate(last=Max("pk", default=0))["last"] for model in owned}

    def copied(field: "Field[Any, Any]") -> str:
        target = field.related_model or (field.model if field.primary_key else None)
        return f'"{field.column}" + copy * {strides[target]}' if target in strides else f'"{field.column}"'

    # Innermost first, so that no copy is taken for an original.
    for model, rows in reversed(owned.items()):
        fields, table = model._meta.concrete_fields, model._meta.db_table
        originals, parameters = rows.values("pk").query.sql_with_params()
        with connection.cursor() as cursor:
            cursor.execute(
                f"""
                WITH RECURSIVE copies(copy) AS (SELECT 1 UNION SELECT copy + 1 FROM copies LIMIT {copies})
                INSERT INTO {table} ({", ".join(f'"{field.column}"' for field in fields)})
                SELECT {", ".join(map(copied, fields))} FROM copies CROSS JOIN {table}
                WHERE "{model._meta.pk.column}" IN ({originals})
                """,
                parameters,
            )


def owned_rows(rows: QuerySet[Any]) -> Iterator[tuple[type[Model], QuerySet[Any]]]:
    """Many-to-many rows are left out, so a model's training set stays the pool."""
    yield rows.model, rows
    for relation in rows.model._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if relation.auto_created and model and not (relation.concrete or relation.many_to_many):
            children = model._base_manager.filter(**{f"{relation.field.name}__in": rows})
            if not model._meta.auto_created and children.exists():
                yield from owned_rows(children)
