import csv
import io
import json
import os
import subprocess
import sys

from django.core.management import call_command

from analytics.simulation.lab_gaze import simulate_study
from benchmarks.harness import ROOT


def readsense(folder, *arguments):
    environment = {**os.environ, "READSENSE_DATA_DIR": str(folder / "unused"), "DJANGO_SETTINGS_MODULE": ""}
    command = [sys.executable, ROOT / "manage.py", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def test_file_commands_work_without_a_site(tmp_path):
    files = simulate_study(participants=1, seed=0).files()
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    [recording] = [name for name in files if name.endswith(".asc")]
    facts = json.loads(readsense(tmp_path, "inspect", recording).stdout)
    assert (facts["kind"], facts["samples"]) == (
        "gaze",
        sum(line[:1].isdigit() for line in files[recording].splitlines()),
    )
    trials = list(
        csv.DictReader(io.StringIO(readsense(tmp_path, "indicators", recording, "--detector", "ivt").stdout))
    )
    assert len(trials) == files[recording].count("TRIALID")
    assert all(float(trial["fixation_count"]) > 0 for trial in trials)
    assert not (tmp_path / "unused").exists()


def test_a_file_that_cannot_be_read_gets_one_line_and_status_1(tmp_path):
    (tmp_path / "empty.csv").touch()
    for arguments in (("inspect", "empty.csv"), ("inspect", "missing.asc"), ("indicators", "missing.asc")):
        result = readsense(tmp_path, *arguments)
        assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)


def test_every_model_change_has_its_migration(db):
    printed = io.StringIO()
    call_command("makemigrations", "--dry-run", stdout=printed)
    assert printed.getvalue() == "No changes detected\n"


def test_the_api_schema_is_valid_and_complete():
    printed = io.StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=printed)
    assert "/api/courses/{course_id}/interests/" in printed.getvalue()
