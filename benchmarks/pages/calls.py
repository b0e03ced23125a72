"""One request to the real server, timed."""

import gzip
import http.client
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse

from benchmarks.site import RunningSite
from readsense_site.people.models import User

ROLES = ("instructor", "researcher", "student", "administrator", "nobody")
CSRF_SECRET = "c" * 32
BLOCK_BYTES = 2**16


def add_accounts() -> None:
    """For the roles that are flags of an account."""
    for role in ("instructor", "researcher", "administrator"):
        User.objects.create_user(f"{role}@example.org", role.title(), **{f"is_{role}": True})


@dataclass(frozen=True)
class Call:
    route: str
    role: str
    url: str
    method: str = "GET"
    body: dict[str, Any] | str | None = None
    origin: str = ""

    def content(self) -> tuple[bytes, str]:
        if isinstance(self.body, dict):
            for value in self.body.values():
                getattr(value, "seek", int)(0)
            return encode_multipart(BOUNDARY, self.body), MULTIPART_CONTENT
        return (self.body or "").encode(), "application/json"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    content: bytes  # Of a download, only its start
    size_bytes: int
    first_byte_ms: float
    total_ms: float
    memory_mb: float  # The most that the web process grew while a download was on its way

    @property
    def got_in(self) -> bool:
        to_sign_in = self.headers.get("Location", "").startswith(f"{reverse(settings.LOGIN_URL)}?next=")
        return self.status < 400 and not to_sign_in

    @property
    def text(self) -> str:
        is_packed = self.headers.get("Content-Encoding") == "gzip"
        return (gzip.decompress(self.content) if is_packed else self.content).decode()

    @property
    def is_page(self) -> bool:
        return self.status == 200 and "html" in self.headers.get("Content-Type", "") and not self.is_export

    @property
    def is_export(self) -> bool:
        return self.headers.get("Content-Disposition", "").startswith("attachment")


class Caller:
    def __init__(self, site: RunningSite) -> None:
        self.site, self.web = site, site.children("web")[0]
        self.clients = {role: Client(headers={"host": urlsplit(site.url).netloc}) for role in ROLES}
        self.sessions = dict.fromkeys(ROLES, "")
        for role in ROLES:
            self.sign_in(role)

    def sign_in(self, role: str) -> None:
        for user in User.objects.filter(email=f"{role}@example.org"):
            self.clients[role].force_login(user)
            self.sessions[role] = self.clients[role].cookies["sessionid"].value

    def send(self, call: Call) -> Reply:
        """As a browser would, compression included, until the last byte."""
        body, content_type = call.content()
        headers = {
            "Cookie": f"sessionid={self.sessions[call.role]}; csrftoken={CSRF_SECRET}",
            "X-CSRFToken": CSRF_SECRET,
            "Origin": call.origin or self.site.url,
            "Content-Type": content_type,
            "Accept-Encoding": "gzip",
        }
        connection = http.client.HTTPConnection(urlsplit(self.site.url).netloc, timeout=300)
        memory_bytes = [self.web.memory_info().rss]
        began_s = time.perf_counter()
        connection.request(call.method, call.url, body, headers)
        response = connection.getresponse()
        blocks = [block := response.read1(BLOCK_BYTES)]
        first_byte_ms, size_bytes = 1000 * (time.perf_counter() - began_s), 0
        while block:
            size_bytes, block = size_bytes + len(block), response.read(BLOCK_BYTES)
            if "Content-Disposition" in response.headers:
                memory_bytes.append(self.web.memory_info().rss)
            else:
                blocks.append(block)
        total_ms = 1000 * (time.perf_counter() - began_s)
        connection.close()
        grown_mb = (max(memory_bytes) - memory_bytes[0]) / 1e6
        return Reply(
            response.status, response.headers, b"".join(blocks), size_bytes, first_byte_ms, total_ms, grown_mb
        )

    def cpu_s(self) -> float:
        return sum(self.web.cpu_times()[:2])
