from pathlib import Path

from PIL import Image

SIZE = (640, 480)
HEADER = b"YUV4MPEG2 W640 H480 F30:1 Ip A1:1 C420jpeg\nFRAME\n"


class StillCamera:
    """Chromium's fake camera. It reads its one-frame video anew for each frame, so the picture can change."""

    def __init__(self, path: Path, picture: Image.Image) -> None:
        self.path = path
        path.touch()
        self.show(picture)

    @property
    def flags(self) -> tuple[str, str]:
        return "--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={self.path}"

    def show(self, picture: Image.Image) -> None:
        luma, *chroma = picture.convert("YCbCr").split()
        planes = [luma.point(lambda value: 16 + value * 219 // 255), *(plane.reduce(2) for plane in chroma)]
        with self.path.open("r+b") as video:
            video.write(HEADER + b"".join(plane.tobytes() for plane in planes))
