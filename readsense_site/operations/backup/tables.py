"""Rows out of one database and into another, a frame at a time and without model instances."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, Any

import msgspec
from django.db import connection
from django.db.models import AutoField, Field, JSONField, Max, Model, TextField
from django.db.models.functions import Cast

from analytics.errors import InputError
from readsense_site.operations.backup.manifest import Table

ROWS_PER_FRAME = 100  # A row can hold megabytes
LENGTH_BYTES = 8
# MessagePack holds these as text or as its own type, and each database wants them in its own way.
CONVERTED_TYPES = {"DateTimeField", "DateField", "TimeField", "DurationField", "DecimalField", "UUIDField"}
TEXT_TYPES = {"CharField", "TextField"}

Rows = list[list[Any]]


def dump(model: type[Model], out: IO[bytes]) -> Table:
    fields = model._meta.local_concrete_fields
    # JSON stays text, which also keeps its null apart from SQL's.
    columns = [Cast(f.attname, TextField()) if isinstance(f, JSONField) else f.attname for f in fields]
    rows = model._base_manager.order_by().values_list(*columns).iterator(ROWS_PER_FRAME)
    count = 0
    while chunk := list(islice(rows, ROWS_PER_FRAME)):
        frame = msgspec.msgpack.encode(chunk)
        out.write(len(frame).to_bytes(LENGTH_BYTES) + frame)
        count += len(chunk)
    return Table([str(field.column) for field in fields], count, _last_id(model))


def load(model: type[Model], table: Table, source: IO[bytes]) -> None:
    """Needs a transaction, at whose end the foreign keys are checked."""
    quote, by_column = connection.ops.quote_name, {f.column: f for f in model._meta.local_concrete_fields}
    if set(by_column) != set(table.columns):
        raise InputError(f"The backup's table {model._meta.db_table} does not fit its migrations.")
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, table.columns))})"
    frames = _frames(source, [by_column[column] for column in table.columns])
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for rows in frames:
                    for row in rows:
                        copy.write_row(row)
        else:
            for rows in frames:
                cursor.executemany(
                    f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(by_column))})", rows
                )
    if model._base_manager.count() != table.rows:
        raise InputError(f"The backup's table {model._meta.db_table} is incomplete.")
    _continue_ids(model, table.last_id)


def _frames(source: IO[bytes], fields: list[Field]) -> Iterator[Rows]:
    converters = [(index, convert) for index, field in enumerate(fields) if (convert := _converter(field))]
    while length := source.read(LENGTH_BYTES):
        rows = msgspec.msgpack.decode(source.read(int.from_bytes(length)), type=Rows)
        for index, convert in converters:
            for row in rows:
                if row[index] is not None:
                    row[index] = convert(row[index])
        yield rows


def _converter(field: Any) -> Callable[[Any], Any] | None:
    while field.is_relation:
        field = field.target_field
    if field.get_internal_type() in CONVERTED_TYPES:
        return lambda value: field.get_db_prep_save(field.to_python(value), connection)
    # SQLite can hold NUL in text, and PostgreSQL cannot.
    if connection.vendor == "postgresql" and field.get_internal_type() in TEXT_TYPES:
        return lambda text: text.replace("\0", "\ufffd")
    if connection.vendor == "postgresql" and isinstance(field, JSONField):
        return lambda text: r"\\".join(part.replace(r"\u0000", r"\ufffd") for part in text.split(r"\\"))
    return None


def _last_id(model: type[Model]) -> int:
    if not isinstance(model._meta.pk, AutoField):
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_sequence_last_value(%s)", [_sequence(model)])
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        return max(cursor.fetchone()[0] or 0, model._base_manager.aggregate(last=Max("pk"))["last"] or 0)


def _continue_ids(model: type[Model], last_id: int) -> None:
    if not last_id:
        return
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(%s, %s)", [_sequence(model), last_id])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, last_id])


def _sequence(model: type[Model]) -> str:
    with connection.cursor() as cursor:
        table = connection.ops.quote_name(model._meta.db_table)
        cursor.execute("SELECT pg_get_serial_sequence(%s, %s)", [table, model._meta.pk.column])
        return cursor.fetchone()[0]


def lift_time_limits() -> None:
    """For this transaction, which may take hours on a large site."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
                cursor.execute(f"SET LOCAL {limit} = 0")
