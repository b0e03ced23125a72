import subprocess
import sys
from pathlib import Path


def test_damaged_files_are_read_or_refused():
    command = [sys.executable, "-m", "tests.fuzz", "--rounds", "25"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
