"""Small files that expand enormously are read or refused quickly, under a cap on memory and time."""

from functools import partial

import pytest

from analytics.documents.conversion import convert
from analytics.documents.document import Pictures
from analytics.errors import InputError
from analytics.formats import describe
from readsense_site.web.isolation import Caps, isolated
from tests import bombs
from tests.lab_world import add, new_study, zipped

CAPS = Caps(memory_bytes=600 * 2**20, cpu_s=20)


@pytest.mark.parametrize("name", bombs.DATA | bombs.READINGS)
def test_a_bomb_is_refused_with_its_cause_or_does_no_harm(tmp_path, name):
    build, cause = (bombs.DATA | bombs.READINGS)[name]
    content, path = build(tmp_path), tmp_path / "file"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    read = (
        partial(describe, path)
        if name in bombs.DATA
        else partial(convert, path, name, Pictures(tmp_path, "/"))
    )
    if cause is None:
        assert isolated(read, CAPS)
    else:
        with pytest.raises(InputError, match=cause):
            isolated(read, CAPS)


def test_a_study_refuses_each_bomb_by_itself(world):
    study = new_study(world)
    files = {
        "size.zip": (bombs.with_declared_size(zipped({"a.asc": "x"}), 2**31), "200 times"),
        "rows.csv.gz": (bombs.gzipped(b"1,2\n", 3000), "300 times"),
        "wide.png": (bombs.declared_png(60_000, 100), "16,384 pixels"),
        "huge.png": (bombs.declared_png(60_000, 60_000), "16,384 pixels"),
    }
    add(study, {name: content for name, (content, _) in files.items()})
    for name, (_, cause) in files.items():
        assert cause in study.uploads.get(path=name, state="failed").message
