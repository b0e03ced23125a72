"""Chromium's fake camera, showing a rendered head that looks where a test says."""

import json

import numpy as np
from PIL import Image
from scipy.interpolate import LinearNDInterpolator

from benchmarks.webcam.still_camera import SIZE, StillCamera

DOT_PLACE = "([d]) => d && [parseFloat(d.style.left) / innerWidth, parseFloat(d.style.top) / innerHeight]"


class FakeCamera(StillCamera):
    def __init__(self, path, head):
        super().__init__(path, Image.new("RGB", SIZE))
        frames = json.loads((head / "truth.json").read_text())
        still = {(f["u"], f["v"]): head / f["file"] for f in frames if f["phase"] != "moved"}
        self.pictures = [np.asarray(Image.open(file)) for file in still.values()]
        self.shares_at = LinearNDInterpolator(list(still), np.eye(len(still)))
        self.look_at(0.5, 0.5)

    def look_at(self, across, down):
        """Dissolves the three frames whose targets surround this share of the window."""
        shares = self.shares_at(*np.clip([across, down], 0.051, 0.949))
        mixed = sum(share * picture for share, picture in zip(shares, self.pictures, strict=True) if share)
        self.show(Image.fromarray(mixed.round().astype(np.uint8)))

    def show_empty_room(self, brightness):
        self.show(Image.new("RGB", SIZE, (brightness,) * 3))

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
