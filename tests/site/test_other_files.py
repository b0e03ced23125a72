"""An upload cannot make us read another file. Each test points at one that would show if it were read."""

import io
import stat
import zipfile

import h5py
import pytest

from analytics.documents.conversion import convert
from analytics.documents.document import Pictures
from analytics.errors import InputError
from analytics.formats import read_nirs
from analytics.formats.nirs.hdf5 import open_hdf5
from tests import bombs
from tests.analytics.documents.test_flowing_documents import NAMESPACES, word_paragraph
from tests.analytics.nirs.test_nirs_readers import LIGHT, nirx, snirf
from tests.lab_world import add, codes, new_study, png, zipped

MARKER = "not-for-the-uploader"
SERIES = "nirs/data1/dataTimeSeries"


def point_outside(file, name, other, way):
    if way == "link":
        file[name] = h5py.ExternalLink(other, SERIES)
    elif way == "storage":
        file.create_dataset(name, LIGHT.shape, float, external=[(other, 0, LIGHT.nbytes)])
    else:
        layout = h5py.VirtualLayout(LIGHT.shape, float)
        layout[:] = h5py.VirtualSource(other, SERIES, LIGHT.shape)
        file.create_virtual_dataset(name, layout)


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
@pytest.mark.parametrize("where", ["in place", "behind a soft link", "in MATLAB"])
def test_hdf5(tmp_path, way, where):
    other, path = str(snirf(tmp_path / "other")), tmp_path / "sent"
    if where == "in MATLAB":
        path.write_bytes(bombs.matlab_hdf5(lambda file: point_outside(file, "d", other, way)))
    else:
        with h5py.File(snirf(path, {"data1/dataTimeSeries": None}), "a") as file:
            point_outside(file, SERIES if where == "in place" else "hidden", other, way)
            if where != "in place":
                file[SERIES] = h5py.SoftLink("/hidden")
    with pytest.raises(InputError, match="other files"):
        read_nirs(path)


def test_hdf5_loads_no_filter_plugin(tmp_path):
    with h5py.File(path := snirf(tmp_path / "sent", {"data1/dataTimeSeries": None}), "a") as file:
        series = file.create_dataset(SERIES, (40, 4), float, compression=32015, allow_unknown_filter=True)
        series.id.write_direct_chunk((0, 0), b"packed")
    folders = h5py.h5pl.size()
    with pytest.raises(InputError, match="plugin"):
        read_nirs(path)
    with open_hdf5(path):
        assert h5py.h5pl.size() == 0
    assert h5py.h5pl.size() == folders > 0


def test_a_zipped_nirx_folder_follows_no_link_and_writes_nowhere_else(tmp_path, world):
    (marker := tmp_path / "marker.inf").write_text(f'Name="{MARKER}"')
    link = zipfile.ZipInfo("run/run_001.inf")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for part in nirx(tmp_path / "run").iterdir():
            archive.write(part, f"run/{part.name}")
        archive.writestr(link, str(marker))
        archive.writestr("../" * 12 + str(marker), "overwritten")
    add(study := new_study(world), {"run.zip": file.getvalue()})
    assert codes(study) == ["run_001"]
    assert marker.read_text() == f'Name="{MARKER}"'
    (tmp_path / "sent.zip").write_bytes(file.getvalue())
    assert read_nirs(tmp_path / "sent.zip").subject == ""
    marker.rename(tmp_path / "run/run_001.inf")
    assert read_nirs(tmp_path / "run").subject == MARKER


def word_with_linked_picture(picture):
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    drawing = "http://schemas.openxmlformats.org/drawingml/2006"
    document = f"""<w:document {NAMESPACES} xmlns:r="{relations}" xmlns:a="{drawing}/main"
        xmlns:p="{drawing}/picture" xmlns:d="{drawing}/wordprocessingDrawing">
        <w:body>{word_paragraph("Tides")}
        <w:p><w:r><w:drawing><d:inline><a:graphic><a:graphicData><p:pic><p:blipFill><a:blip r:link="r1"/>
        </p:blipFill></p:pic></a:graphicData></a:graphic></d:inline></w:drawing></w:r></w:p>
        </w:body></w:document>"""
    links = f"""<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
        <Relationship Id="r1" Type="{relations}/image" Target="{picture}" TargetMode="External"/>
        </Relationships>"""
    return zipped({"word/document.xml": document, "word/_rels/document.xml.rels": links})


def word_with_entity(text):
    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{text}">]>'
    body = f"<w:body>{word_paragraph('Tides&e;')}</w:body>"
    return zipped({"word/document.xml": f"{entity}<w:document {NAMESPACES}>{body}</w:document>"})


@pytest.mark.parametrize("spell", [str, lambda path: path.as_uri(), lambda path: path.name])
def test_readings(tmp_path, spell):
    (tmp_path / "marker.png").write_bytes(png())
    (tmp_path / "marker.txt").write_text(MARKER)
    picture, text = spell(tmp_path / "marker.png"), spell(tmp_path / "marker.txt")
    readings = {
        "a.md": f'Tides\n\n![]({picture})\n\n<iframe src="{text}"></iframe>'.encode(),
        "a.html": f'<p>Tides</p><img src="{picture}"><object data="{text}"></object>'.encode(),
        "a.docx": word_with_linked_picture(picture),
        "b.docx": word_with_entity(text),
    }
    for name, content in readings.items():
        (tmp_path / name).write_bytes(content)
        document = convert(tmp_path / name, name, Pictures(tmp_path, "/"))
        assert MARKER not in document.html
        assert (document.texts[0], list(tmp_path.glob("*.webp"))) == ("Tides", [])
