import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command

from readsense_site.courses import changes
from readsense_site.demo.accounts import close_demo, open_demo
from readsense_site.jobs.registry import Queue
from readsense_site.jobs.supervisor import supervise
from readsense_site.people.accounts import sign_in_link
from readsense_site.people.models import User
from readsense_site.server.listening import add_address_arguments, listen

MAX_LONG_WORKERS = 4
MAX_WEB_PROCESSES = 64


class Command(BaseCommand):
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
        call_command("migrate", verbosity=0)
        if demo:
            self.stderr.write(
                "Preparing the demo; the first time takes about half a minute...", style_func=str
            )
        else:
            close_demo()
        demo_users = open_demo() if demo else {}
        changes.resume()
        long_workers = min(os.cpu_count() or 1, MAX_LONG_WORKERS)
        commands = [
            *[["web", "--fd", str(listener.fileno())]] * web,
            ["worker", Queue.LIVE],
            *[["worker", Queue.LONG]] * long_workers,
        ]
        supervise(commands, [listener.fileno()], lambda: self.announce(demo_users))

    def announce(self, demo_users: dict[str, User]) -> None:
        self.stdout.write(f"ReadSense is at {settings.SITE_URL}/ with its data in {settings.DATA_DIR}")
        for role, user in demo_users.items():
            self.stdout.write(f"  Sign in as the {role + ':':14} {sign_in_link(user)}")
        if demo_users:
            self.stdout.write("The links work for a day. Use a private window to be two people at once.")
        if not User.objects.filter(is_active=True, is_administrator=True).exists():
            self.stdout.write("Create the first administrator with: readsense adduser EMAIL --administrator")
        self.stdout.write("Press Ctrl-C to stop.")
        self.stdout.flush()
