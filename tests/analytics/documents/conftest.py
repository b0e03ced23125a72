import pytest

from analytics.documents.conversion import convert
from analytics.documents.document import Pictures


@pytest.fixture
def converted(tmp_path):
    def run(content, name="reading.pdf", **options):
        path = tmp_path / "original"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return convert(path, name, Pictures(tmp_path, "/pictures/"), **options)

    return run
