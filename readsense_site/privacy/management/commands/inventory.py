from typing import Any

from readsense_site.commands import PlainCommand
from readsense_site.privacy.inventory import declared, personal
from readsense_site.privacy.tables import Impersonal


class Command(PlainCommand):
    help = "Prints what each table of the database holds, as Markdown."

    def handle(self, **_: Any) -> None:
        lines = [
            "# The tables of the database",
            "",
            "`readsense inventory` prints this page. [Privacy](privacy.md) explains it.",
            "",
            "## Personal data",
            "",
            "| Table | Holds | Columns |",
            "|---|---|---|",
        ]
        for model, table in personal():
            erasure = f". Erased with {table.goes_with}" if table.goes_with else ""
            columns = ", ".join(field.name for field in model._meta.concrete_fields if field.name != "id")
            lines.append(f"| `{model._meta.db_table}` | {table.purpose}{erasure} | {columns} |")
        lines += ["", "## Other tables", "", "| Table | Holds |", "|---|---|"]
        lines += [
            f"| `{model._meta.db_table}` | {table.reason} |"
            for model, table in declared()
            if isinstance(table, Impersonal)
        ]
        self.stdout.write("\n".join(lines))
