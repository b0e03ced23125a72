"""A small and a large file of each format that users bring: real ones where there are any, else made up."""

import contextlib
import html
import zipfile
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

from analytics.errors import InputError
from analytics.formats.description import describe
from analytics.simulation.lab_gaze import simulate_study
from analytics.simulation.nirs import SimulatedStudy
from benchmarks.harness import launch_chromium
from benchmarks.readings.samples import book, sentences

LARGE_ASC_READERS = 20
WORD_PARTS = {
    "_rels/.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>',
    "word/document.xml": '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
    "<w:body>{}</w:body></w:document>",
}


def size_bytes(path: Path) -> int:
    return sum(each.stat().st_size for each in ([path] if path.is_file() else path.rglob("*")))


def label(path: Path, name: str) -> str:
    return f"{name}, {size_bytes(path) / 1000:,.0f} kB"


def real_files(data: Path) -> dict[str, dict[str, Path]]:
    """By kind, the smallest and the largest of each format that can be read without a column mapping."""
    found = defaultdict(list)
    files = [path for folder in ("gaze/vendor", "nirs", "lms") for path in (data / folder).rglob("*.*")]
    for path in [*filter(Path.is_file, files), *{path.parent for path in files if path.suffix == ".wl1"}]:
        if path.is_dir() or not any(path.parent.glob("*.wl1")):
            with contextlib.suppress(InputError):
                description = describe(path)
                found[description["kind"], description["format"]].append(path)
    chosen: dict[str, dict[str, Path]] = defaultdict(dict)
    for (kind, name), paths in sorted(found.items()):
        for path in (min(paths, key=size_bytes), max(paths, key=size_bytes)):
            chosen[kind][label(path, name)] = path
    return chosen


def simulated_files(folder: Path, seed: int) -> dict[str, Path]:
    """By "small" or "large", and ending."""
    readers = simulate_study(LARGE_ASC_READERS, seed).readers
    (folder / "small.asc").write_text(readers[0].asc)
    (folder / "large.asc").write_text(one_session([reader.asc for reader in readers]))
    for size, trials, channels, students in (("small", 3, 4, 30), ("large", 60, 48, 5000)):
        (snirf,), _ = SimulatedStudy(1, trials, channels, seed=seed).write(folder)
        snirf.rename(folder / f"{size}.snirf")
        titles = ",".join(f"Quiz {item}" for item in range(20))
        rows = (f"Student {number},{number:07}{f',{number % 9}' * 20}\n" for number in range(students))
        (folder / f"{size}.csv").write_text(f"Name,Student ID,{titles}\n{''.join(rows)}")
    return {path.name: path for size in ("small", "large") for path in folder.glob(f"{size}.*")}


def one_session(ascs: list[str]) -> str:
    """Several recordings' trials in a row, on one clock."""
    lines = []
    for number, asc in enumerate(ascs):
        for line in asc.splitlines():
            cells = line.replace(" ", " \t").split("\t")
            if not line.startswith("**"):
                is_time = [cell.strip().isdigit() for cell in cells]
                times = [at for at in range(min(4, len(cells))) if is_time[at]]
                for at in times[: 2 if line.startswith("E") and not line.startswith("END") else 1]:
                    cells[at] = cells[at].replace(cells[at].strip(), str(int(cells[at]) + number * 10**6))
            lines.append("\t".join(cells).replace(" \t", " "))
    return "\n".join(lines)


def readings(folder: Path, seed: int) -> list[Path]:
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for size, pages in (("small", 2), ("large", 100)):
            paragraphs = [html.escape(sentences(5, seed + number)) for number in range(8 * pages)]
            (folder / f"{size}-reading.pdf").write_bytes(book(browser, pages))
            (folder / f"{size}-reading.html").write_text("".join(f"<p>{each}</p>" for each in paragraphs))
            for ending in ("md", "txt"):
                (folder / f"{size}-reading.{ending}").write_text("\n\n".join(paragraphs))
            body = "".join(f"<w:p><w:r><w:t>{each}</w:t></w:r></w:p>" for each in paragraphs)
            with zipfile.ZipFile(folder / f"{size}-reading.docx", "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in WORD_PARTS.items():
                    archive.writestr(name, text.format(body))
    return sorted(folder.glob("*-reading.*"))
