"""Every request that the server makes to an LMS."""

import time
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
import urllib3
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from analytics.errors import InputError
from readsense_site.web.outages import release_connection

TIMEOUT_S = 10
MAX_REPLY_BYTES = 20 * 2**20
DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """Refuses an address that an LMS may not have. Plain http is for trials, where this site has it too."""
    schemes = ["https"] if settings.SITE_URL.startswith("https:") else ["https", "http"]
    try:
        URLValidator(schemes)(url)
        parts = urlsplit(url)
        port = "" if parts.port in (None, DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
        host = (parts.hostname or "").encode("idna").decode()
    except (ValidationError, ValueError):
        raise InputError(f"“{url[:200]}” is not a full address that starts with https://.") from None
    if "@" in parts.netloc:  # Libraries disagree on the host of such an address
        raise InputError("An LMS's address must not hold a user name or password.")
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def with_query(url: str, query: dict[str, str]) -> str:
    return f"{url}{'&' if '?' in url else '?'}{urlencode(query)}"


class Session(requests.Session):
    """Bounded in time and size. It follows no redirect, so a token goes only where we send it."""

    def __init__(self, timeout_s: float = TIMEOUT_S) -> None:
        super().__init__()
        self.timeout_s = timeout_s
        self.headers["User-Agent"] = "ReadSense"

    def get_redirect_target(self, response: requests.Response) -> None:
        return None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        origin, deadline_s = origin_of(request.url or ""), time.monotonic() + self.timeout_s
        body = bytearray()
        release_connection()  # Or a class that launches while its LMS hangs would drain the pool
        try:
            with super().send(request, **options | {"timeout": self.timeout_s, "stream": True}) as response:
                while chunk := response.raw.read1(2**16, decode_content=True):
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise InputError(f"{origin} sent a reply of more than {MAX_REPLY_BYTES >> 20} MB.")
                    if time.monotonic() > deadline_s:
                        raise requests.Timeout
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise InputError(f"{origin} did not answer within {self.timeout_s:g} seconds.") from None
        except requests.exceptions.SSLError:
            raise InputError(f"{origin} has a certificate that this server does not trust.") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            raise InputError(f"{origin} could not be reached, or broke off its reply.") from None
        response._content = bytes(body)
        return response


def body_of(response: requests.Response, what: str) -> bytes:
    if response.status_code not in (200, 201):
        raise InputError(f"The LMS answered the request for its {what} with HTTP {response.status_code}.")
    return response.content
