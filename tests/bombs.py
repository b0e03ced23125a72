"""Small files that grow enormously, or take for ever, in a careless reader."""

import base64
import gzip
import io
import struct
import zipfile
import zlib

import h5py
import numpy as np
import xlsxwriter
from scipy.io import savemat
from scipy.sparse import csc_matrix

from tests.analytics.documents.test_flowing_documents import NAMESPACES, word_file, word_paragraph, zipped
from tests.analytics.documents.test_pdf_documents import hand_made
from tests.analytics.nirs.test_nirs_readers import homer_variables, nirx, snirf

MB = 2**20
ENTITIES = (
    '<!DOCTYPE x [<!ENTITY e0 "ha">'
    + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    + "]>"
)


def gzipped(piece, megabytes, start=b""):
    return gzip.compress(start) + gzip.compress(piece * (MB // len(piece))) * megabytes


def workbook(cells, prologue="", strings=""):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        book.add_worksheet().write(0, 0, "Name")
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"] = f"{prologue}<worksheet><sheetData>{cells}</sheetData></worksheet>"
    if strings:
        parts["xl/sharedStrings.xml"] = f"<sst><si><t>{strings}</t></si></sst>"
    return zipped(parts)


def with_declared_size(archive, size_bytes):
    """Of its first member."""
    at = archive.index(b"PK\x01\x02") + 24
    return archive[:at] + struct.pack("<I", size_bytes) + archive[at + 4 :]


def declared_png(width, height):
    def chunk(kind, content):
        return (
            struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(99))) + chunk(b"IEND", b"")


def picture_tag(png):
    return f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def matlab(variables):
    savemat(file := io.BytesIO(), variables)
    return file.getvalue()


def matlab_with_shape(value, rows, columns):
    data = matlab({"a": value})
    return data[:160] + struct.pack("<ii", rows, columns) + data[168:]


def matlab_called_complex():
    data = matlab({"a": np.ones(2), "b": np.ones(2)})
    return data[:145] + b"\x08" + data[146:]


def hdf5(change):
    def build(folder):
        with h5py.File(snirf(folder / "file"), "a") as file:
            change(file["nirs"])
        return (folder / "file").read_bytes()

    return build


def unwritten(*names, shape):
    def change(nirs):
        for name in names:
            nirs.pop(name, None)
            nirs.create_dataset(name, shape, float, chunks=True)

    return hdf5(change)


def matlab_hdf5(change):
    with h5py.File(file := io.BytesIO(), "w", userblock_size=512) as root:
        change(root)
    return b"MATLAB 7.3" + file.getvalue()[10:]


def doubling_groups(group):
    for _ in range(7):
        inner = group.create_group("a0")
        for number in range(1, 30):
            group[f"a{number}"] = inner
        group = inner


def nirx_zip(folder, method=zipfile.ZIP_DEFLATED, **changed):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for part in nirx(folder / "nirx").iterdir():
            archive.writestr(part.name, changed.get(part.suffix[1:], part.read_bytes()))
    return file.getvalue()


def pdf(old, new):
    return hand_made((80, 600, "Tides")).replace(old, new)


def deflated_pdf(megabytes):
    packer = zlib.compressobj()
    start, block = (packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    stream = (start + block * megabytes).hex()
    packed = f"<</Filter[/ASCIIHexDecode/FlateDecode]/Length {len(stream)}>> stream\n{stream}\nendstream"
    return pdf("<</Length", f"{packed} endobj\n5 0 obj <</Length")


CELL = '<c r="{}" t="inlineStr"><is><t>{}</t></is></c>'
# How to build each file in a scratch folder, and a part of its refusal, or None if it is read.
DATA = {
    "gzip": (lambda _: gzipped(b"1,2\n", 3000), "300 times"),
    "endless line": (lambda _: b"a" * 20 * MB, "line"),
    "endless line of cells": (lambda _: b"1," * 10 * MB, "line"),
    "endless ASC line": (lambda _: b"** CONVERTED FROM a.edf\nMSG 1 " + b"a" * 20 * MB, "line"),
    "empty lines": (lambda _: b"Name,ID\nAda,1\n" + b"\n" * 19 * MB, None),
    "100,000 columns": (lambda _: (b"a," * 100_000 + b"\n") * 90, "5,000 columns"),
    "wide header over short rows": (lambda _: b"Name," + b"a," * 4000 + b"\n" + b"1\n" * 40_000, "cells"),
    "open quote": (lambda _: b'Name,ID\n"' + b"a,1\n" * MB, "quote mark"),
    "spaces": (lambda _: b"Name,ID\n" + b"a" + b" " * 120_000 + b"b,1\n", None),
    "far cell": (lambda _: workbook(CELL.format("A1", "a") + CELL.format("XFD1048576", "b")), "cells"),
    "far cell, spelled oddly": (
        lambda _: workbook(CELL.format("A1", "a") + "<row><c t='n' r='xfd1048576'><v>1</v></c></row>"),
        "cells",
    ),
    "one long string in every cell": (
        lambda _: workbook(("<row>" + '<c t="s"><v>0</v></c>' * 100 + "</row>") * 1000, strings="a" * 32_000),
        "memory",
    ),
    "workbook size": (lambda _: with_declared_size(workbook(""), 2**31), "1 GB"),
    "workbook entities": (lambda _: workbook(CELL.format("A1", "&e10;"), ENTITIES), "damaged"),
    "HDF5 shape": (unwritten("data1/dataTimeSeries", shape=(10**10, 4)), "1 GB"),
    "HDF5 shapes": (
        unwritten(*(f"data{n}/dataTimeSeries" for n in range(1, 40)), shape=(3 * 10**7, 4)),
        "times",
    ),
    "HDF5 markers": (unwritten("stim1/data", shape=(10**7, 3)), "times"),
    "MAT cells": (lambda _: matlab_with_shape(np.array([1, "a"], object), 2**15, 2**15), "MATLAB"),
    "MAT structs": (lambda _: matlab_with_shape({"b": 1}, 2**15, 2**14), "MATLAB"),
    "MAT numbers": (lambda _: matlab_with_shape(np.ones(2), 2**30, 2**30), "damaged"),
    "MAT without its imaginary part": (lambda _: matlab_called_complex(), "damaged"),
    "MAT class": (lambda _: matlab({"a": 1.0}).replace(b"\x08\0\0\0\x06", b"\x08\0\0\0\x63"), "damaged"),
    "instant": (lambda _: b"time,ch1 HbO,ch1 HbR\n0,1,2\n1e-320,1,2\n", "same time"),
    "MAT sparse": (lambda _: matlab(homer_variables() | {"s": csc_matrix((2**30, 40))}), None),
    "MAT links": (lambda _: matlab_hdf5(doubling_groups), "MATLAB"),
    "NIRx zip": (lambda folder: nirx_zip(folder, wl1=b"1 1 1\n" * 5 * MB), "times"),
    "NIRx zip by bzip2": (lambda folder: nirx_zip(folder, zipfile.ZIP_BZIP2), "Deflate"),
}
READINGS = {
    "blocks.html": (lambda _: "<p>a" * MB, "paragraphs"),
    "divs.html": (lambda _: "<div>" * 300_000, "nested"),
    "spans.html": (lambda _: "<span>" * 300_000 + "<p>a" * 4000, "nested"),
    "bold.html": (lambda _: "".join(f"<p><b id={n}>a" for n in range(4000)), "memory"),
    "closed first.html": (lambda _: "</div>" * 150_000 + "<div>" * 150_000, "nested"),
    "picture.html": (lambda _: picture_tag(declared_png(60_000, 60_000)), "no text or pictures"),
    "quotes.md": (lambda _: ">" * MB, "no text"),
    "brackets.md": (lambda _: "[" * 50_000, None),
    "blocks.md": (lambda _: "a\n\n" * 70_000, "paragraphs"),
    "references.md": (lambda _: f"[a]: http://example.org/{'a' * 100_000}\n\n" + "[a] " * 100_000, "memory"),
    "table.md": (lambda _: ("|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 300 + "\n") * 300, "too many"),
    "size.docx": (lambda _: with_declared_size(word_file(""), 2**31), "unpacks"),
    "paragraphs.docx": (lambda _: word_file(word_paragraph("a") * 400_000), "Split"),
    "tags.docx": (lambda _: word_file("<w:r/>" * 8_000_000), "Split"),
    "nesting.docx": (
        lambda _: word_file("<w:sdt><w:sdtContent>" * 9999 + "</w:sdtContent></w:sdt>" * 9999),
        "damaged",
    ),
    "entities.docx": (
        lambda _: zipped({"word/document.xml": f"{ENTITIES}<w:document {NAMESPACES}>&e10;</w:document>"}),
        "damaged",
    ),
    "huge page.pdf": (lambda _: pdf("600 800", "999999999 999999999"), None),
    "thin page.pdf": (lambda _: pdf("600 800", "0.001 999999999"), "blank"),
    "stream.pdf": (lambda _: deflated_pdf(900), "memory"),
    "page count.pdf": (lambda _: pdf("/Count 1", "/Count 999999"), "limit is 1,000"),
    "page loop.pdf": (lambda _: pdf("Kids[3 0 R]", "Kids[2 0 R]"), "damaged"),
}
