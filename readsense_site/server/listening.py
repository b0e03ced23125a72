"""The socket that web processes listen on."""

import contextlib
import os
import secrets
import socket
from argparse import ArgumentParser

from django.conf import settings
from django.core.management import CommandError


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 picks a free one")


def listen(host: str, port: int) -> socket.socket:
    """Also makes this the site's public address, unless READSENSE_URL names one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=4096)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host} port {port}; try another --port. {error}") from None
    if "READSENSE_URL" not in os.environ:
        settings.SITE_URL = os.environ["READSENSE_URL"] = local_url(host, listener)
    note_settings()
    return listener


def note_settings() -> None:
    """For the commands that act for this site. None of them is secret."""
    noted = {
        "URL": settings.SITE_URL,
        "TIME_ZONE": settings.TIME_ZONE,
        "CAMERA": settings.CAMERA_ALLOWED,
        "INFERENCE": settings.INFERENCE_ALLOWED,
        "KEEP_VISITS_DAYS": settings.KEEP_VISITS_DAYS,
    }
    lines = "".join(f"READSENSE_{name}={value}\n" for name, value in noted.items())
    with contextlib.suppress(OSError):  # A full disk must not keep the site from starting
        draft = settings.LAST_START_FILE.with_suffix(f".{secrets.token_hex(4)}")
        draft.write_text(lines)
        draft.replace(settings.LAST_START_FILE)


def local_url(host: str, listener: socket.socket) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{listener.getsockname()[1]}"
