"""Caps a socket's frames. The server answers pings and joins fragments before the consumer sees any."""

import time

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

# The snippet sends at most 100 batches before it waits for their replies, which come at 10 a second.
MAX_UNANSWERED = 200
BURST_FRAMES = 300
FRAMES_PER_S = 20
# One read may hold 40,000 empty frames, and parsing them all would stall every other socket.
SLICE_BYTES = 2048
CUT_OFF_AFTER_S = 10


class LimitedSocket(WebSocketsSansIOProtocol):
    frames_left: float = BURST_FRAMES
    counted_at_s = 0.0
    is_flooding = False

    def data_received(self, data: bytes) -> None:
        for start in range(0, len(data), SLICE_BYTES):
            if self.is_flooding or self.transport.is_closing():
                break
            super().data_received(data[start : start + SLICE_BYTES])
        if self.is_flooding:
            self.transport.pause_reading()

    def handle_events(self) -> None:
        now_s = time.monotonic()
        earned = (now_s - self.counted_at_s) * FRAMES_PER_S
        self.frames_left = min(BURST_FRAMES, self.frames_left + earned) - len(self.conn.events)
        self.counted_at_s = now_s
        if self.frames_left >= 0 and self.queue.qsize() <= MAX_UNANSWERED:
            super().handle_events()
        else:  # Ignored for a while first: cut off at once, it would only come straight back
            self.is_flooding = True
            self.loop.call_later(CUT_OFF_AFTER_S, self.transport.abort)

    def keepalive_timeout(self) -> None:
        super().keepalive_timeout()
        self.transport.abort()  # Closing waits to send what is buffered, for ever if the client never reads
