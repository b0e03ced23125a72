"""The tables as some set of migrations made them, which need not be today's."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState
from django.db.models import Model

from analytics.errors import InputError
from readsense_site.operations.backup.manifest import MigrationKey

Models = dict[str, type[Model]]


class Schema:
    def __init__(self, applied: Collection[MigrationKey]) -> None:
        self.executor = MigrationExecutor(connection)
        loader, applied = self.executor.loader, set(applied)
        everything = self.executor.migration_plan(loader.graph.leaf_nodes(), clean_start=True)
        self.migrations = [each for each, _ in everything if _keys(each) <= applied]
        self.unknown = applied - set(loader.disk_migrations).union(*map(_keys, self.migrations))

    def keys(self) -> list[MigrationKey]:
        return sorted(set().union(*map(_keys, self.migrations)))

    def models(self) -> Models:
        """By table name, with the tables of many-to-many fields."""
        state = ProjectState(real_apps=self.executor.loader.unmigrated_apps)
        for migration in self.migrations:
            migration.mutate_state(state, preserve=False)
        models = state.apps.get_models(include_auto_created=True)
        return {each._meta.db_table: each for each in models if each._meta.can_migrate(connection)}

    def create(self) -> None:
        """In a database with no tables."""
        self.executor.migrate([], plan=[(migration, False) for migration in self.migrations])


def present_schema() -> Schema:
    return Schema(MigrationExecutor(connection).loader.applied_migrations)


def require_site() -> Schema:
    schema = present_schema()
    if not schema.migrations:
        raise InputError("There is no site here. Check READSENSE_DATA_DIR and DATABASE_URL.")
    if schema.unknown:
        raise InputError("The database is from a later version of ReadSense. Use that version.")
    return schema


def _keys(migration: Migration) -> set[MigrationKey]:
    """A squashed migration goes by the names of those that it replaces, which older versions know too."""
    return {(app, name) for app, name in migration.replaces or [(migration.app_label, migration.name)]}
