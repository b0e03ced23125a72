"""Learns the client's address and scheme from the proxy in front of a web process."""

import ipaddress
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any

from django.conf import settings

Application = Callable[[dict[str, Any], Any, Any], Awaitable[None]]


class BehindProxy:
    """Counts proxies from the end of X-Forwarded-For, since a client can write the rest.

    uvicorn skips every trusted address instead, which would skip the clients of a campus's private network.
    """

    def __init__(self, application: Application) -> None:
        self.application = application
        self.networks = [ipaddress.ip_network(each.strip(), strict=False) for each in settings.PROXY_NETWORKS]
        self.is_proxy = lru_cache(1024)(self._is_proxy)

    def _is_proxy(self, host: str) -> bool:
        return any(ipaddress.ip_address(host) in network for network in self.networks)

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        # An https site is only reached through TLS, unless its proxy says otherwise.
        is_secure = settings.SECURE_SSL_REDIRECT
        if scope.get("client") and self.is_proxy(scope["client"][0]):
            if schemes := listed(scope, b"x-forwarded-proto"):
                is_secure = schemes[0] in ("https", "wss")
            if clients := listed(scope, b"x-forwarded-for")[-settings.PROXY_COUNT :]:
                scope["client"] = (without_port(clients[0]) or scope["client"][0], 0)
        if is_secure:
            scope["scheme"] = "wss" if scope["type"] == "websocket" else "https"
        await self.application(scope, receive, send)


def listed(scope: dict[str, Any], header: bytes) -> list[str]:
    lines = (value.decode("latin1") for name, value in scope["headers"] if name == header)
    return [each.strip() for line in lines for each in line.split(",")]


def without_port(client: str) -> str | None:
    for host in (client, client.rpartition(":")[0].strip("[]")):
        try:
            return str(ipaddress.ip_address(host))
        except ValueError:
            continue
    return None
