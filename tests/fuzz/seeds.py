"""Sound input for each reader, from the fixtures of the readers' own tests."""

import base64
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import savemat

from analytics.documents.conversion import convert
from analytics.documents.document import Pictures
from analytics.formats import describe, read_all_gaze
from analytics.formats.gaze.companions import gaze_groups
from analytics.formats.nirs.answers import read_answers
from analytics.gaze.webcam.analysis import analyse_gaze
from analytics.pointer import analyse_visit
from analytics.simulation.visits import Habit, simulate_reading
from analytics.simulation.webcam import with_webcam
from analytics.visit import Block, BlockKind, Visit
from analytics.visit.wire import check_batch, encode_batch, without_gaze
from tests.analytics.documents.test_flowing_documents import word_file, word_paragraph
from tests.analytics.documents.test_pdf_documents import hand_made
from tests.analytics.formats import test_any_gaze_file as gaze
from tests.analytics.formats import test_lms as lms
from tests.analytics.nirs import test_nirs_readers as nirs
from tests.lab_world import png
from tests.nirs_world import haemoglobin_table

MAX_REAL_BYTES = 2**21
KEPT_REAL_LINES = 400


@dataclass
class Seed:
    read: Callable[[Path], object]
    path: Path
    companions: tuple[Path, ...] = ()

    @property
    def files(self):
        return sorted(self.path.iterdir()) if self.path.is_dir() else [self.path, *self.companions]


def inspect(path):
    found = describe(path, gaze.MAPPING)
    json.dumps(found, allow_nan=False)
    for recording in read_all_gaze(path, gaze.MAPPING) if found["kind"] == "gaze" else ():
        assert (np.diff(recording.samples.t_ms) >= 0).all()
        edges = [edge for trial in recording.trials for edge in (trial.start_ms, trial.end_ms)]
        assert edges
        assert (np.diff(edges) >= 0).all()


def convert_reading(path):
    convert(path, path.name, Pictures(path.parent, "/"))


def analyse_batches(folder):
    batches = [path.read_bytes() for path in sorted(folder.iterdir())]
    for data in batches:
        if check_batch(data).has_gaze:
            without_gaze(data)
    analyse_visit(visit := Visit.from_batches(batches))
    analyse_gaze(visit)


def written(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def gaze_seeds(folder):
    shutil.copytree(gaze.FILES, folder, dirs_exist_ok=True)
    for name in [*gaze.RECORDINGS, Path("anna_fixations.csv"), Path("words.ias")]:
        yield Seed(inspect, folder / name, tuple(folder / n for n in gaze.GROUPS.get(name.as_posix(), [])))


def lms_seeds(folder):
    for name, (text, *_) in lms.FILES.items():
        yield Seed(inspect, written(folder / f"{name}.csv", text))
    yield Seed(inspect, lms.save(folder / "grades.xlsx", lms.FILES["gradebook"][0], "excel"))


def nirs_seeds(folder):
    yield Seed(inspect, nirs.snirf(folder / "light.snirf"))
    yield Seed(inspect, nirs.snirf(folder / "hb.snirf", nirs.processed(["HbO", "HbO", "HbR", "HbR"], "uM")))
    savemat(folder / "homer.nirs", nirs.homer_variables())
    savemat(folder / "hb.mat", {"oxyHb": nirs.LIGHT[:, :2], "deoxyHb": nirs.LIGHT[:, 2:], "fs": 10})
    yield from (Seed(inspect, folder / name) for name in ("homer.nirs", "hb.mat"))
    yield Seed(inspect, nirs.nirx(folder / "nirstar"))
    yield Seed(inspect, Path(shutil.make_archive(folder / "nirx", "zip", nirs.nirx(folder / "aurora", True))))
    yield Seed(inspect, written(folder / "hb.csv", haemoglobin_table("P01")))
    yield Seed(inspect, written(folder / "shimadzu.txt", nirs.SHIMADZU))
    answers = "participant,trial,correct,rating\nP1,1,yes,3\nP1,2,0,5\nP2,1,,1\n"
    yield Seed(read_answers, written(folder / "answers.csv", answers))


def reading_seeds(folder):
    picture = f"data:image/png;base64,{base64.b64encode(png(4, 4)).decode()}"
    texts = {
        "a.md": f"---\nt: T\n---\n# Tides\n\n- one\n  - two\n\n|a|b|\n|-|-|\n|1|2|\n\n![Sea]({picture})\n",
        "a.html": f'<h1 id="a">T</h1>\n<table><tr><td><h2>A</h2><td colspan="2">b<br><br>c</table>\n'
        f'<ol start="3"><li><p hidden>x</p>y</ol>\n<figure><img alt="Sea" src="{picture}"></figure>',
        "a.docx": word_file(word_paragraph("Tides", "Heading1") + "\n" + word_paragraph("The moon pulls.")),
        "a.pdf": hand_made((80, 700, "Tides"), (80, 600, "The moon pulls"), (80, 588, "the sea.")),
    }
    return [Seed(convert_reading, written(folder / name, text)) for name, text in texts.items()]


def wire_seeds(folder):
    blocks = [Block(f"b{n}", n, 0, BlockKind.PARAGRAPH, 0, 20) for n in range(3)]
    for habit in Habit.CAREFUL, Habit.PHONE:
        for batch in with_webcam(simulate_reading(blocks, habit, 0), 0, 60, 25)[:3]:
            written(folder / habit.name / f"{batch.seq}.bin", encode_batch(batch))
        yield Seed(analyse_batches, folder / habit.name)
    for golden in sorted((Path(__file__).parents[1] / "golden").glob("*.bin")):
        yield Seed(analyse_batches, written(folder / golden.stem / "0.bin", golden.read_bytes()).parent)


def real_seeds(folder, source):
    """Copies of the recordings and exports under `source`. A long text keeps only its first lines."""
    names = []
    for path in sorted(path for path in source.rglob("*") if path.is_file()):
        if path.stat().st_size <= MAX_REAL_BYTES:
            content = path.read_bytes()
        else:
            with path.open("rb") as file:
                content = file.read(MAX_REAL_BYTES)
        if b"\0" not in content[:4096] and path.suffix != ".json":
            content = b"".join(content.splitlines(keepends=True)[:KEPT_REAL_LINES])
        names.append(path.relative_to(source).as_posix())
        (folder / names[-1]).parent.mkdir(parents=True, exist_ok=True)
        written(folder / names[-1], content)
    groups = gaze_groups(names)
    for name in names:
        yield Seed(inspect, folder / name, tuple(folder / other for other in groups.get(name, [])))


FAMILIES = {
    "gaze": gaze_seeds,
    "lms": lms_seeds,
    "nirs": nirs_seeds,
    "readings": reading_seeds,
    "wire": wire_seeds,
}
