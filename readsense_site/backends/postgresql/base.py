"""A pool that lends no dead connection, waits while it is busy, and fails soon if the server is down."""

import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool, PoolTimeout

BUSY_WAIT_S = 30


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        pool: ConnectionPool | None = self.pool
        if pool is None:
            return super().get_new_connection(conn_params)
        connection = self.borrow(pool, conn_params)
        try:
            pool.check_connection(connection)
        except psycopg.OperationalError:
            # The rest died with it. CONN_HEALTH_CHECKS would find them one by one, with ever longer pauses.
            pool.putconn(connection)
            pool.check()
            return self.borrow(pool, conn_params)
        return connection

    def borrow(self, pool: ConnectionPool, conn_params: dict[str, Any]) -> Any:
        deadline_s = time.monotonic() + BUSY_WAIT_S
        failures = pool.get_stats().get("connections_errors")
        while True:
            try:
                return super().get_new_connection(conn_params)
            except PoolTimeout:
                if pool.get_stats().get("connections_errors") != failures or time.monotonic() > deadline_s:
                    raise
