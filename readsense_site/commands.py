"""What all `readsense` commands have in common."""

from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from analytics.errors import InputError


class PlainCommand(BaseCommand):
    """Its help has only its own options, and bad input ends it with one line and status 1."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def execute(self, *arguments: Any, **options: Any) -> str | None:
        try:
            return super().execute(*arguments, **options)
        except InputError as error:
            raise CommandError(error) from None
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error

    def remark(self, text: str) -> None:
        """Kept apart from the output that a script reads, but not coloured as an error."""
        self.stderr.write(text, style_func=str)
