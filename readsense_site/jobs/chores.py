"""Small tasks that every worker repeats, so that the site needs no cron."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import Error, connection

logger = logging.getLogger(__name__)


def repeat(chore: Callable[[], None], every_s: float) -> None:
    def keep_on() -> None:
        while True:
            try:
                chore()
            except Error as error:
                logger.info("A chore waits for its next turn: %s", error)  # The feeder reports outages
            connection.close()
            time.sleep(every_s)

    threading.Thread(target=keep_on, daemon=True).start()
