"""Serves course pages on loopback with a script tag added, as an instructor's own site would."""

import contextlib
import html
import mimetypes
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.harness import ROOT

REVEAL = ROOT / "node_modules/reveal.js/dist/reveal.js"
DECK_SCRIPTS = b'<script src="/reveal.js"></script><script>Reveal.initialize({hash: true})</script>'


def snippet_tag(server_url: str, course_key: str, **data: str) -> str:
    """`host_token="..."` becomes `data-host-token="..."`."""
    attributes = "".join(
        f' data-{name.replace("_", "-")}="{html.escape(value)}"'
        for name, value in {"course": course_key, **data}.items()
    )
    return f'<script async src="{server_url}/tracker.js"{attributes}></script>'


@dataclass
class CourseSite:
    """Its fields may be changed between requests."""

    origin: str = ""
    tag: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    posted: list[bytes] = field(default_factory=list)

    def url(self, name: str) -> str:
        return f"{self.origin}/{name}"

    def content(self, name: str) -> bytes:
        content = self.files[name]
        if not name.endswith(".html"):
            return content
        added = (DECK_SCRIPTS if b'class="reveal"' in content else b"") + self.tag.encode()
        before, end, after = content.rpartition(b"</body>")
        return before + added + end + after if end else content + added


@contextlib.contextmanager
def course_site(*folders: Path) -> Iterator[CourseSite]:
    """Serves the folders' files by name at localhost, which is another site than ReadSense at 127.0.0.1."""
    paths = [REVEAL, *(path for folder in folders for path in folder.iterdir() if path.is_file())]
    site = CourseSite(files={path.name: path.read_bytes() for path in paths})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = urlsplit(self.path).path[1:]
            if name not in site.files:
                return self.answer(404, "text/plain")
            return self.answer(200, f"{mimetypes.guess_type(name)[0]}; charset=utf-8", site.content(name))

        def do_POST(self) -> None:
            site.posted.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.answer(200, "text/plain")

        def answer(self, status: int, content_type: str, body: bytes = b"") -> None:
            self.send_response(status)
            for name, value in {"Content-Type": content_type, **site.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.origin = f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
