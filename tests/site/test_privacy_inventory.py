import io
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection, models

from readsense_site.courses.models import Enrolment
from readsense_site.lab.models import Participant
from readsense_site.people.models import Person, User
from readsense_site.privacy import inventory
from readsense_site.privacy.export.rows import DECODERS
from readsense_site.privacy.tables import Impersonal, owner_of


def test_every_table_is_erasable_or_declared_impersonal(db):
    tables = {
        model._meta.db_table for model in inventory.all_models() if model._meta.label in inventory.TABLES
    }
    undeclared = set(connection.introspection.table_names()) - tables - {"django_migrations"}
    assert undeclared == set(), "Add a line for each to readsense_site/privacy/inventory.py"


def test_no_declaration_outlives_its_table():
    labels = {model._meta.label for model in inventory.all_models()}
    assert [
        label for label in set(inventory.TABLES) - labels if label.split(".")[0] in apps.app_configs
    ] == []


def test_a_table_with_a_key_to_personal_rows_is_not_impersonal():
    personal = {
        Person,
        User,
        Enrolment,
        Participant,
        apps.get_model("tracking.Visit"),
        apps.get_model("lab.Recording"),
    }
    impersonal = [model for model, table in inventory.declared() if isinstance(table, Impersonal)]
    assert [key for model in impersonal for key in model._meta.fields if key.related_model in personal] == []


def test_each_personal_table_leads_to_its_people_and_can_be_read():
    for model, table in inventory.personal():
        assert table.lookups or table.find
        assert {owner_of(model, lookup) for lookup in table.lookups} <= {Person, Enrolment, Participant}
        packed = {field.name for field in table.columns(model) if isinstance(field, models.BinaryField)}
        assert packed <= set(DECODERS)


def test_the_docs_list_the_tables_as_they_are():
    call_command("inventory", stdout=(printed := io.StringIO()))
    written = (Path(__file__).parents[2] / "docs/privacy-tables.md").read_text()
    assert written == printed.getvalue(), "Run: readsense inventory > docs/privacy-tables.md"
