import pytest


@pytest.fixture
def remote_files(settings):
    """By name, the contents of a file storage that has no local paths."""
    backend = {"BACKEND": "tests.stored_sites.RemoteStorage", "OPTIONS": {"files": (files := {})}}
    settings.STORAGES = settings.STORAGES | {"default": backend}
    return files


@pytest.fixture
def empty_site(transactional_db, remote_files, settings, tmp_path):
    """To restore into. Other tests' servers keep their secret key."""
    settings.SECRET_KEY_FILE = tmp_path / "secret_key"
