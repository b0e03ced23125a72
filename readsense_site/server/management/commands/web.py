import contextlib
import gc
import resource
import socket
from argparse import SUPPRESS, ArgumentParser
from typing import Any

import uvicorn

from analytics.visit.wire import MAX_BATCH_BYTES
from readsense_site.asgi import application
from readsense_site.commands import PlainCommand
from readsense_site.jobs.supervisor import exit_with_supervisor
from readsense_site.server.listening import add_address_arguments, listen
from readsense_site.server.proxies import BehindProxy
from readsense_site.server.warming import warm_web_process
from readsense_site.tracking.frames import LimitedSocket


class Command(PlainCommand):
    help = "Runs one web process, with no workers and without migrating. `serve` starts these itself."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--fd", type=int, help=SUPPRESS)  # The socket that `serve` listens on

    def handle(self, host: str, port: int, fd: int | None, **_: Any) -> None:
        listener = listen(host, port) if fd is None else socket.socket(fileno=fd)
        exit_with_supervisor()
        # Each open page holds a socket, and the usual soft limit is 1,024 files.
        _soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError):  # macOS reports a hard limit that it does not allow
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 100_000), hard))
        config = uvicorn.Config(
            BehindProxy(application),
            proxy_headers=False,
            ws=LimitedSocket,
            ws_max_size=2 * MAX_BATCH_BYTES,  # A little too large gets a reason; far too large is cut off
            ws_per_message_deflate=False,  # It would nearly triple the memory per socket
            ws_ping_interval=45,
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        config.load()
        warm_web_process()
        gc.freeze()  # What is loaded by now stays, so the collector need not scan it
        uvicorn.Server(config).run([listener])
