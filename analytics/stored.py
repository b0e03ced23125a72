"""Choices that a study keeps as JSON."""

from collections.abc import Mapping
from typing import Any, Self

import msgspec

from analytics.errors import InputError


class Stored(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    def to_json(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"These {cls.__name__.lower()} cannot be used: {error}") from error
