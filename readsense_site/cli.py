"""The `readsense` command."""

import os
import signal
import sys

from django.core.management import execute_from_command_line, load_command_class

# These need no database, so they start without the site, and quickly.
FILE_COMMANDS = ("inspect", "indicators")


def main() -> None:
    arguments = ["readsense", *sys.argv[1:]]
    if len(arguments) > 1 and arguments[1] in FILE_COMMANDS:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly in `| head`
        load_command_class("readsense_site.server", arguments[1]).run_from_argv(arguments)
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readsense_site.settings")
        execute_from_command_line(arguments)
