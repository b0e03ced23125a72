import json
import re
from importlib.metadata import distributions

from benchmarks.harness import ROOT

NOTICES = (ROOT / "THIRD-PARTY-NOTICES.md").read_text(encoding="utf-8")


def normal(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def test_no_dependency_is_under_the_gpl_and_the_notices_name_each_weak_copyleft_one():
    pinned = set(re.findall(r"(?m)^([\w-]+)==", (ROOT / "requirements.txt").read_text()))
    licences = {}
    for package in distributions():
        if (name := normal(package.name)) in pinned:
            classifiers = [
                one for one in package.metadata.get_all("Classifier", []) if one.startswith("License")
            ]
            stated = package.metadata.get("License-Expression") or " ".join(classifiers)
            licences[name] = stated or package.metadata.get("License", "")
    assert len(licences) > 50
    assert [name for name, licence in licences.items() if not licence or re.search(r"\bA?GPL", licence)] == []
    weak = {name for name, licence in licences.items() if re.search(r"LGPL|MPL", licence)}
    assert {name for name in weak if f"`{name}`" not in NOTICES} == set()


def test_the_notices_give_the_versions_that_are_built_in_and_the_build_has_their_licences():
    versions = json.loads((ROOT / "package.json").read_text())["devDependencies"]
    assert versions["@mediapipe/face_mesh"] in NOTICES
    assert versions["@picocss/pico"] in NOTICES
    assert "Apache License" in (ROOT / "static/built/licences/face_mesh.txt").read_text()
    assert "MIT License" in (ROOT / "static/built/licences/pico.txt").read_text()
