"""The `readsense` command."""

import os
import signal
import sys

from django.core.management import execute_from_command_line, load_command_class

USAGE = """usage: readsense COMMAND [--help]

Run a site
  serve        migrate, then run the web server and the workers
  adduser      create an account, and print its sign-in link
  backup       write the whole site to one file
  restore      load a backup into an empty site
  recompute    make all derived results again

Run its parts one by one
  migrate      bring the database up to this version
  web          one web process
  worker       one worker

Read files, without a site
  inspect      print what a file holds, as JSON
  indicators   print the reading indicators of eye-tracking files, as CSV

`readsense help` lists Django's commands too."""

# These need no database, so they start without the site, and quickly.
FILE_COMMANDS = ("inspect", "indicators")
# These act for a site, from a shell that may lack its settings.
FOLLOWING_COMMANDS = ("adduser", "recompute")


def main() -> None:
    arguments = ["readsense", *sys.argv[1:]]
    command = arguments[1] if len(arguments) > 1 else "--help"
    if command in ("-h", "--help"):
        sys.stdout.write(f"{USAGE}\n")
    elif command in FILE_COMMANDS:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly in `| head`
        load_command_class("readsense_site.server", command).run_from_argv(arguments)
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readsense_site.settings")
        if command in FOLLOWING_COMMANDS:
            os.environ["READSENSE_AS_LAST_STARTED"] = "1"
        execute_from_command_line(arguments)
