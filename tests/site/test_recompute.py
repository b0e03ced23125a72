"""The real command and its own workers, on a stored site that is not running."""

import sqlite3
from contextlib import closing

from readsense_site.server.listening import note_settings
from tests.site.test_production import readsense
from tests.stored_sites import STORED_SITES


def test_retraining_uses_todays_data_and_the_sites_own_settings(tmp_path, settings):
    def run(*arguments):
        return readsense(*arguments, READSENSE_DATA_DIR=str(tmp_path), DATABASE_URL="", REDIS_URL="")

    def column(query):
        with closing(sqlite3.connect(tmp_path / "readsense.sqlite3", isolation_level=None)) as database:
            return [row[0] for row in database.execute(query)]

    assert "There is no site here" in run("recompute").stderr
    assert run("restore", STORED_SITES[-1]).returncode == 0
    settings.LAST_START_FILE, settings.KEEP_VISITS_DAYS = tmp_path / "last_start.env", 36_500
    note_settings()
    column("UPDATE tracking_visit SET started_at = '2020-01-01 12:00:00'")
    column("DELETE FROM nirs_answer WHERE id = (SELECT min(id) FROM nirs_answer)")
    visits, [trials] = column("SELECT id FROM tracking_visit"), column("SELECT trial_count FROM nirs_run")
    revisions = column("SELECT revision FROM predictions_predictor WHERE file_name = '' ORDER BY id")

    assert "have been made again" in run("recompute", "--retrain").stdout
    assert column("SELECT id FROM tracking_visit") == visits != []
    assert column("SELECT trial_count FROM nirs_run") == [trials - 1]
    retrained = column("SELECT revision FROM predictions_predictor WHERE state = 'ready' ORDER BY id")
    assert all(new > old for old, new in zip(revisions, retrained, strict=True))
