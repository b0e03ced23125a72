import os
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command

from readsense_site.commands import PlainCommand
from readsense_site.courses import changes
from readsense_site.demo import opening
from readsense_site.jobs.registry import Queue
from readsense_site.jobs.supervisor import Supervisor
from readsense_site.people.accounts import sign_in_link
from readsense_site.people.models import User
from readsense_site.server.listening import add_address_arguments, listen

MAX_LONG_WORKERS = 4
MAX_WEB_PROCESSES = 64


class Command(PlainCommand):
    help = "Migrates the database, then runs the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a simulated course and studies")
        add_address_arguments(parser)
        parser.add_argument("--web", type=int, default=1, metavar="N", help="web processes; default: 1")

    def handle(self, demo: bool, host: str, port: int, web: int, **_: Any) -> None:
        if not 1 <= web <= MAX_WEB_PROCESSES:
            raise CommandError(f"--web must be from 1 to {MAX_WEB_PROCESSES}.")
        # Held here, so that connections wait rather than fail while a web process restarts.
        listener = listen(host, port)
        long_workers = min(os.cpu_count() or 1, MAX_LONG_WORKERS)
        commands = [
            *[["web", "--fd", str(listener.fileno())]] * web,
            ["worker", Queue.LIVE],
            *[["worker", Queue.LONG]] * long_workers,
        ]
        with Supervisor([listener.fileno()]) as supervisor:
            call_command("migrate", verbosity=0)
            is_new_demo = demo and not opening.demo_users().exists()
            if is_new_demo:
                self.remark("Simulating the demo's class (first start only)...")
                opening.create_demo()
            opening.demo_users().update(is_active=demo)
            changes.resume()
            for command in commands:
                supervisor.start(command)
            if is_new_demo:
                self.remark("Compiling the analysis and running it, which takes about half a minute...")
                while opening.is_course_unfinished():
                    supervisor.watch()
            self.announce(demo)
            while True:
                supervisor.watch()

    def announce(self, demo: bool) -> None:
        say = self.stdout.write
        say(f"ReadSense is at {settings.SITE_URL}/ with its data in {settings.DATA_DIR}")
        if demo:
            for user in opening.demo_users():
                say(f"  Sign in as the {opening.role_of(user) + ':':14} {sign_in_link(user)}")
            say("The links work for a day. Use a private window to be two people at once.")
            if opening.is_lab_unfinished():
                say("The lab studies and the models are still being analysed, for a minute or two.")
        elif not User.objects.filter(is_active=True, is_administrator=True).exists():
            program = (
                "readsense" if shutil.which("readsense") else Path(sys.executable).with_name("readsense")
            )
            say(
                f"Create the first administrator in another terminal: {program} adduser EMAIL --administrator"
            )
        say("Press Ctrl-C to stop.")
        self.stdout.flush()
