"""Chromium's fake camera, showing a rendered head that looks where a test says."""

import json

import numpy as np
from PIL import Image
from scipy.interpolate import LinearNDInterpolator

SIZE = (640, 480)
HEADER = b"YUV4MPEG2 W640 H480 F30:1 Ip A1:1 C420jpeg\nFRAME\n"
DOT_PLACE = "([d]) => d && [parseFloat(d.style.left) / innerWidth, parseFloat(d.style.top) / innerHeight]"


class FakeCamera:
    """Chromium reads its one-frame video anew for each frame, so writing over it changes the picture."""

    def __init__(self, path, head):
        self.path = path
        frames = json.loads((head / "truth.json").read_text())
        still = {(f["u"], f["v"]): head / f["file"] for f in frames if f["phase"] != "moved"}
        self.pictures = [np.asarray(Image.open(file)) for file in still.values()]
        self.shares_at = LinearNDInterpolator(list(still), np.eye(len(still)))
        path.touch()
        self.look_at(0.5, 0.5)

    @property
    def flags(self):
        return "--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={self.path}"

    def look_at(self, across, down):
        """Dissolves the three frames whose targets surround this share of the window."""
        shares = self.shares_at(*np.clip([across, down], 0.051, 0.949))
        mixed = sum(share * picture for share, picture in zip(shares, self.pictures, strict=True) if share)
        self.show(Image.fromarray(mixed.round().astype(np.uint8)))

    def show_empty_room(self, brightness):
        self.show(Image.new("RGB", SIZE, (brightness,) * 3))

    def show(self, picture):
        luma, *chroma = picture.convert("YCbCr").split()
        planes = [luma.point(lambda value: 16 + value * 219 // 255), *(plane.reduce(2) for plane in chroma)]
        with self.path.open("r+b") as video:
            video.write(HEADER + b"".join(plane.tobytes() for plane in planes))

    def follow_dots(self, page):
        """Looks at each dot that the page shows, until they end. Returns how many there were."""
        dot, seen = page.locator("readsense-gaze .dot"), []
        dot.wait_for(timeout=60_000)
        while at := dot.evaluate_all(DOT_PLACE):
            if at not in seen[-1:]:
                seen.append(at)
                self.look_at(*at)
            page.wait_for_timeout(50)
        return len(seen)
