import os
import socket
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

MAX_LONG_WORKERS = 4


class Command(BaseCommand):
    help = "Migrates the database, then runs the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a simulated course and studies")
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 picks a free one")

    def handle(self, demo: bool, host: str, port: int, **_: Any) -> None:
        listener = listen(host, port)
        if "READSENSE_URL" not in os.environ:
            settings.SITE_URL = os.environ["READSENSE_URL"] = local_url(host, listener)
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
            ["web", str(listener.fileno())],
            ["worker", Queue.LIVE],
            *[["worker", Queue.LONG]] * long_workers,
        ]
        supervise(commands, [listener.fileno()], lambda: self.announce(demo_users))

    def announce(self, demo_users: dict[str, User]) -> None:
        self.stdout.write(f"ReadSense is at {settings.SITE_URL}/ with its data in {settings.DATA_DIR}")
        for role, user in demo_users.items():
            self.stdout.write(f"  Sign in as the {role + ':':11} {sign_in_link(user)}")
        if demo_users:
            self.stdout.write("The links work for a day. Use a private window to be two people at once.")
        if not User.objects.filter(is_active=True).exists():
            self.stdout.write(
                "Create the first account with: readsense adduser EMAIL --instructor --researcher"
            )
        self.stdout.write("Press Ctrl-C to stop.")
        self.stdout.flush()


def listen(host: str, port: int) -> socket.socket:
    """Held by the supervisor, so that connections wait rather than fail while the web process restarts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=4096)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host} port {port}; try another --port. {error}") from None


def local_url(host: str, listener: socket.socket) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{listener.getsockname()[1]}"
