"""Why the server says no. docs/wire-protocol.md says what the snippet does about each reason."""

from typing import Any, Literal, TypeVar

import msgspec

Reason = Literal["malformed", "size", "rate", "unavailable", "token", "origin", "consent", "course"]
Reply = dict[str, Any]
Message = TypeVar("Message")

HTTP_STATUS = {"malformed": 400, "course": 404, "size": 413, "rate": 429, "unavailable": 503}
# For a turn. The snippet gives up on a socket after 6 seconds, and work for it would then be wasted.
MAX_WAIT_S = 4


class Refused(Exception):
    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reply: Reply = {"refused": reason, "detail": detail}
        self.status = HTTP_STATUS.get(reason, 403)


def unavailable() -> Refused:
    return Refused("unavailable", "The database is unavailable. Nothing was stored; send it again later.")


def busy() -> Refused:
    return Refused("unavailable", "The server is busy. Nothing was stored; send it again later.")


def no_consent() -> Refused:
    return Refused("consent", "This reader has not agreed to be recorded, or may no longer be.")


def parse(body: bytes | str, shape: type[Message]) -> Message:
    # PostgreSQL cannot store NUL, which JSON can only carry as this escape.
    text = body.encode() if isinstance(body, str) else body
    if rb"\u0000" in text:  # After an escaped backslash, it is plain text
        text = rb"\\".join(part.replace(rb"\u0000", rb"\ufffd") for part in text.split(rb"\\"))
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refused("malformed", str(error)) from None
