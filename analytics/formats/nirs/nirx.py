"""NIRx recordings, from NIRStar (NIRScout, NIRSport) and Aurora (NIRSport2).

MNE's reader takes only listed NIRStar versions, needs a folder and stops at odd demographics, so this one
reads just the files that hold the signal, the montage and the triggers.
"""

import io
import json
import re
from dataclasses import replace

import numpy as np

from analytics.errors import InputError
from analytics.formats.nirs.channels import Column, Probe, assemble
from analytics.formats.nirs.matlab import load_matlab
from analytics.formats.nirs.nirx_files import NirxBundle
from analytics.nirs.recording import Marker, NirsRecording

AURORA_WAVELENGTHS = "760 850"  # which its header leaves out

Pair = tuple[int, int]


def read_nirx(bundle: NirxBundle) -> NirsRecording:
    header = _required(bundle, ".hdr").decode("latin-1")
    rate_text = _setting(header, "Sampling ?rate").replace(",", ".")
    if not re.fullmatch(r"\d+(\.\d*)?", rate_text) or (rate_hz := float(rate_text)) == 0:
        raise InputError("The NIRx header (.hdr) gives no sampling rate.")
    wavelengths_nm = re.findall(r"\d+", _setting(header, "Wavelengths") or AURORA_WAVELENGTHS)
    recorded = {pair: index for index, pair in enumerate(_recorded_pairs(header))}
    montage, probes = _read_montage(bundle)
    pairs = [pair for pair in dict.fromkeys(montage or _masked_pairs(header) or recorded) if pair in recorded]
    if not pairs:
        raise InputError("The NIRx header (.hdr) lists none of the montage's channels.")

    columns, flags = [], []
    for number, wavelength_nm in enumerate(wavelengths_nm, 1):
        # Where a detector saturated, the plain file has NaN, and the "nosatflags" file has the values.
        flagged = _read_light(
            _required(bundle, f".wl{number}"), [recorded[pair] for pair in pairs], len(recorded)
        )
        unflagged = bundle.part(f"nosatflags_wl{number}")
        light = (
            _read_light(unflagged, [recorded[pair] for pair in pairs], len(recorded))
            if unflagged
            else flagged
        )
        flags.append(np.isnan(flagged))
        columns += [
            Column(*pair, float(wavelength_nm), values) for pair, values in zip(pairs, light, strict=True)
        ]
    lengths = {column.values.size for column in columns} | {flag.shape[1] for flag in flags}
    if max(lengths) - (samples := min(lengths)) > 1:  # stopping can catch one file a row ahead
        raise InputError("The NIRx wavelength files differ in length; one of them is cut short.")
    columns = [column._replace(values=column.values[:samples]) for column in columns]
    markers = [Marker(str(code), frame / rate_hz) for frame, code in _read_triggers(bundle, header)]
    recording = assemble(
        "nirx", "intensity", np.arange(samples) / rate_hz, columns, probes, markers, _subject(bundle)
    )
    saturated = np.any([flag[:, :samples] for flag in flags], axis=0)
    return replace(recording, saturated=saturated) if saturated.any() else recording


def _required(bundle: NirxBundle, ending: str) -> bytes:
    if (data := bundle.part(ending)) is None:
        raise InputError(
            f"The NIRx recording lacks its {ending} file. Give the whole folder, or a zip of it."
        )
    return data


def _setting(header: str, name: str) -> str:
    """A value that is quoted, perhaps over many lines, or else fills its line or the next."""
    match = re.search(rf'^{name}=(?:"([^"]*)"|\s*(.*))', header, re.MULTILINE | re.IGNORECASE)
    return (match[1] or match[2] or "").strip("# \t\r\n") if match else ""


def _recorded_pairs(header: str) -> list[Pair]:
    """What each column of a wavelength file holds. NIRStar counts from 1, and Aurora from 0."""
    if key := _setting(header, "S-D-Key"):
        return [(int(source), int(detector)) for source, detector in re.findall(r"(\d+)-(\d+):", key)]
    indices = re.findall(r"(\d+)-(\d+)", _setting(header, "Channel indices"))
    return [(int(source) + 1, int(detector) + 1) for source, detector in indices] or _masked_pairs(header)


def _masked_pairs(header: str) -> list[Pair]:
    rows = _setting(header, "(?:S-D-|Channel )Mask").splitlines()
    return [(s, d) for s, row in enumerate(rows, 1) for d, used in enumerate(row.split(), 1) if used == "1"]


def _read_montage(bundle: NirxBundle) -> tuple[list[Pair], list[Probe]]:
    if data := bundle.part("probeinfo.json"):
        probes, unit = json.loads(data)["probeInfo"]["probes"], "mm"
    elif data := bundle.part("probeinfo.mat"):
        probes, unit = load_matlab(data)["probeInfo"]["probes"], "cm"
    else:
        return [], []
    pairs = [(source, detector) for source, detector in np.atleast_2d(probes["index_c"]).astype(int).tolist()]
    return pairs, [Probe(probes["coords_s3"], probes["coords_d3"], unit)]


def _read_light(data: bytes, wanted: list[int], width: int) -> np.ndarray:
    """(pairs, samples), less a last row that a crash left unfinished."""
    body, _, last = data.replace(b"\r", b"\n").replace(b",", b".").rstrip().rpartition(b"\n")
    if len(last.split()) >= width:
        body += b"\n" + last
    if not body.strip():
        raise InputError("The NIRx folder holds no recording: its wavelength files have no samples.")
    return np.loadtxt(io.BytesIO(body), usecols=wanted, ndmin=2).T


def _read_triggers(bundle: NirxBundle, header: str) -> list[tuple[int, int]]:
    """(frame, code) of each trigger."""
    triggers: list[tuple[int, int]] = []
    for name in bundle.find(".tri"):
        # time;frame;code, or since Aurora 2021.9.6 for triggers from the device, with the code fifth.
        rows = (line.split(b";") for line in bundle.read(name).splitlines())
        own = [
            (int(row[1]), int(float(row[4 if len(row) > 4 else 2])))
            for row in rows
            if len(row) > 2 and row[1].strip().isdigit()
        ]
        triggers += [trigger for trigger in own if trigger not in set(triggers)] if triggers else own
    if (events := bundle.part(".evt")) is not None:
        # The frame, then the code's bits, lowest first.
        rows = (line.split() for line in events.splitlines())
        return triggers + [(int(row[0]), int(b"".join(row[:0:-1]), 2)) for row in rows if len(row) > 1]
    in_header = (line.split() for line in _setting(header, "Events").splitlines())
    return triggers + [(int(row[2]), int(row[1])) for row in in_header if len(row) == 3]


def _subject(bundle: NirxBundle) -> str:
    described = bundle.part("description.json") or bundle.part(".inf") or b""
    match = re.search(r'(?:"subject": *|Name=)"([^"]*)"', described.decode(errors="replace"))
    return match[1].strip() if match else ""
