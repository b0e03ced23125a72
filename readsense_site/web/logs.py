"""Keeps sign-in links, invitations and other secret addresses out of the log."""

import logging
from contextlib import suppress

from django.urls import Resolver404, resolve


class HideCodes(logging.Filter):
    """Django logs the address of each failed request, and in an outage that is every request."""

    def filter(self, record: logging.LogRecord) -> bool:
        if request := getattr(record, "request", None):
            with suppress(Resolver404):
                for value in resolve(request.path_info).kwargs.values():
                    if isinstance(value, str) and value:
                        record.msg, record.args = record.getMessage().replace(value, "HIDDEN"), ()
        return True
