"""Tells an outage, which passes, from a fault in our code, and says so on the page."""

import errno
import sqlite3
import sys

import psycopg
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

NOTICE = "ReadSense cannot reach its database, or its disk is full. Try again in a minute."
SQLITE_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}
# SQLSTATEs: connection, read-only standby, deadlock, disk full, too many clients, shutdown, input/output.
POSTGRESQL_OUTAGES = ("08", "25006", "40", "53100", "53300", "57P", "58")


def is_outage(error: BaseException | None) -> bool:
    """Whether the same work should succeed later, unchanged."""
    match error:
        case None:
            return False
        case sqlite3.Error():
            return getattr(error, "sqlite_errorcode", 0) & 0xFF in SQLITE_OUTAGES
        case psycopg.Error(sqlstate=str(state)):
            return state.startswith(POSTGRESQL_OUTAGES)
        case psycopg.OperationalError() | OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return True
    return is_outage(error.__cause__)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike `process_exception` also sees the errors of middleware."""
    if not is_outage(sys.exception()):
        return defaults.server_error(request)
    headers = {"Retry-After": "30", "Cache-Control": "no-store"}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": NOTICE}, status=503, headers=headers)
    # Without the request, so that nothing looks up the user.
    return HttpResponse(render_to_string("503.html", {"notice": NOTICE}), status=503, headers=headers)


def release_connection() -> None:
    """Hands this thread's connection back to PostgreSQL's pool. SQLite's is dear to reopen, and stays."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


class ReleaseConnection(MiddlewareMixin):
    """Django would hold it until the response is sent, so clients that never read could drain the pool."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        release_connection()
        return response
