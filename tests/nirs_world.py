"""Studies and files for the tests of the fNIRS app."""

import tempfile
from functools import cache
from pathlib import Path

from analytics.simulation.nirs import END, START, SimulatedStudy
from readsense_site.nirs import answers
from readsense_site.nirs.preparation import prepare
from tests.lab_world import add, new_study

TINY = SimulatedStudy(people=4, trials=5, channels=2, reading_s=(8, 12), seed=0)
ONE_VIEW = {"labeling": "answer", "chromophores": ["hbo"], "imfs": [3]}


@cache
def simulated_files(simulation=TINY):
    """The recordings by name, and the table of answers."""
    with tempfile.TemporaryDirectory() as folder:
        recordings, table = simulation.write(Path(folder))
        return {path.name: path.read_bytes() for path in recordings}, table.read_bytes()


def haemoglobin_table(*people):
    rows = [f"{who},{n / 5},{n % 7},{-(n % 3)},{int(n == 10)}" for who in people for n in range(100)]
    return "\n".join(["subject,time,ch1 HbO,ch1 HbR,marker", *rows]).encode()


def ready_study(world):
    """One that can be run."""
    study = new_study(world)
    prepare(study, start_markers=[START], end_marker=END)
    recordings, table = simulated_files()
    add(study, recordings)
    answers.store(study, answers.preview_table(study, answers.open_table(table)))
    return study
