"""The one error that users are meant to read."""

import re

MAX_MESSAGE_CHARACTERS = 1000
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")


class InputError(ValueError):
    """Input that cannot be used. The message is one line that names the cause, fit to show as it is."""

    def __str__(self) -> str:
        # Messages quote names from the file, and those can hold anything.
        line, half = UNPRINTABLE.sub(" ", super().__str__()), MAX_MESSAGE_CHARACTERS // 2
        return line if len(line) <= MAX_MESSAGE_CHARACTERS else f"{line[: half - 1]}…{line[-half:]}"
