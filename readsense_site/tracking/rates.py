"""How fast one student may send: a token bucket, kept by each web process."""

import functools
import time

from readsense_site.tracking.refusals import Refused

BYTES_PER_S = 16 * 1024
BURST_BYTES = 2 * 1024**2
LEAST_COST_BYTES = 1024


class Allowance:
    __slots__ = ("counted_at_s", "left_bytes")

    def __init__(self) -> None:
        self.left_bytes: float = BURST_BYTES
        self.counted_at_s = time.monotonic()

    def spend(self, size_bytes: int) -> None:
        now_s = time.monotonic()
        self.left_bytes = min(BURST_BYTES, self.left_bytes + (now_s - self.counted_at_s) * BYTES_PER_S)
        self.counted_at_s = now_s
        cost_bytes = max(size_bytes, LEAST_COST_BYTES)
        if cost_bytes > self.left_bytes:
            raise Refused("rate", f"This reader is sending more than {BYTES_PER_S // 1024} KiB a second.")
        self.left_bytes -= cost_bytes


@functools.lru_cache(maxsize=100_000)
def allowance_of(enrolment_id: int) -> Allowance:
    return Allowance()
