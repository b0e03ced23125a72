"""Reading: agreement with known facts beside pymovements and MNE, and the cost of a long ASC file beside MNE.

Each timing is the least CPU time, over all threads, of a few reads in a fresh process, imports left out.
Memory is that whole process's peak after one read. The long file is simulated: one eye at 1,000 Hz in
one recording block, with the tracker's events, blinks and messages.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from analytics.errors import InputError
from benchmarks.gaze.facts import differences, vendor_facts
from benchmarks.harness import ROOT, python_peer

PEERS = ("pymovements==0.28.0", "mne==1.13.2", "pandas")
READERS = {
    "readsense": "from analytics.formats import read_gaze as read",
    "mne": "import pandas; from mne.io import read_raw_eyelink as read",
    "pymovements": "from pymovements.gaze import from_asc; read = lambda path: from_asc(path, events=True)",
}
TIMING = """
import json, re, sys, time
seconds = []
for attempt in range(int(sys.argv[2])):
    began = time.process_time()
    read(sys.argv[1])
    seconds.append(time.process_time() - began)
    if attempt == 0:
        peak_mb = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
print(json.dumps([min(seconds), peak_mb]))
"""
FAILURES = """
import json, sys
failed = 0
for path in sys.argv[1:]:
    try:
        read(path)
    except Exception:
        failed += 1
print(json.dumps(failed))
"""


def measure(data: Path) -> dict[str, Any]:
    """`data` is the folder that holds facts.json."""
    facts = vendor_facts(data)
    ours, peer = Path(sys.executable), python_peer(*PEERS)
    with tempfile.TemporaryDirectory() as scratch:
        asc_files = [
            _unpacked(path, Path(scratch, f"{n}.asc"))
            for n, path in enumerate(facts)
            if ".asc" in path.suffixes
        ]
        failures = {
            name: _run(ours if name == "readsense" else peer, name, FAILURES, *asc_files) for name in READERS
        }
        long, longer = (write_asc(Path(scratch, f"{n}.asc"), n) for n in (1_000_000, 10_000_000))
        # In turns, so that a busy spell on the machine falls on all three alike.
        jobs = [(ours, "readsense", long, 3), (peer, "mne", long, 2), (ours, "readsense", longer, 2)]
        rounds = [[_run(python, name, TIMING, *rest) for python, name, *rest in jobs] for _ in range(2)]
    best = np.min(rounds, axis=0).tolist()
    (seconds, peak_mb), (mne_seconds, mne_peak_mb), (longer_seconds, longer_peak_mb) = best
    return {
        "files": len(facts),
        "files_matching_facts": sum(_matches(path, own) for path, own in facts.items()),
        "asc_files": len(asc_files),
        "asc_failures": failures,
        "asc_seconds": round(seconds, 3),
        "asc_mne_seconds": round(mne_seconds, 3),
        "asc_speedup": round(mne_seconds / seconds, 1),
        "asc_peak_mb": round(peak_mb),
        "asc_mne_peak_mb": round(mne_peak_mb),
        "asc_tenfold_time_ratio": round(longer_seconds / seconds, 1),
        "asc_tenfold_memory_ratio": round(longer_peak_mb / peak_mb, 1),
    }


def _matches(path: Path, facts: dict[str, Any]) -> bool:
    try:
        wrong: object = differences(path, facts)
    except InputError as error:
        wrong = error
    if wrong:
        print(f"{path.name}: {wrong}", file=sys.stderr)
    return not wrong


def _unpacked(source: Path, target: Path) -> Path:
    target.write_bytes(
        gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
    )
    return target


def _run(python: Path, reader: str, script: str, *arguments: object) -> Any:
    command = [str(python), "-W", "ignore", "-c", READERS[reader] + script, *map(str, arguments)]
    output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def write_asc(path: Path, samples: int) -> Path:
    """Fixations of 220 ms and saccades of 30 ms along lines of text; every 20th saccade holds a blink."""
    random = np.random.default_rng(0)
    first_ms = 10_000_000
    with path.open("w") as file:
        file.write(
            "** CONVERTED FROM simulated.edf\n** DATE: Mon Jan  4 09:00:00 2027\n**\n\n"
            f"MSG\t{first_ms - 2} DISPLAY_COORDS 0 0 1919 1079\nMSG\t{first_ms - 1} TRIALID 1\n"
            f"START\t{first_ms} \tRIGHT\tSAMPLES\tEVENTS\nPRESCALER\t1\nVPRESCALER\t1\nPUPIL\tAREA\n"
            "EVENTS\tGAZE\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n"
            "SAMPLES\tGAZE\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n"
        )
        for step, t in enumerate(range(first_ms, first_ms + samples, 250)):
            x, y = 200 + step % 15 * 100, 100 + step // 15 % 14 * 64
            gaze = random.normal([x, y, 1200], 1, (250, 3)).tolist()
            rows = [
                f"{t + i}\t{gx:7.1f}\t{gy:7.1f}\t{size:7.1f}\t...\n" for i, (gx, gy, size) in enumerate(gaze)
            ]
            if step % 20 == 19:
                rows[225:245] = [
                    f"SBLINK R {t + 225}\n",
                    *(f"{t + i}\t   .\t   .\t    0.0\t...\n" for i in range(225, 245)),
                    f"EBLINK R {t + 225}\t{t + 244}\t20\nMSG\t{t + 244} page {step}\n",
                ]
            file.writelines(
                [
                    f"SFIX R   {t}\n",
                    *rows[:220],
                    f"EFIX R   {t}\t{t + 219}\t220\t{x:7.1f}\t{y:7.1f}\t   1200\nSSACC R  {t + 220}\n",
                    *rows[220:],
                    f"ESACC R  {t + 220}\t{t + 249}\t30\t{x:7.1f}\t{y:7.1f}",
                    f"\t{x + 100:7.1f}\t{y:7.1f}\t   2.50\t    200\n",
                ]
            )
        file.write(f"END\t{first_ms + samples} \tSAMPLES\tEVENTS\tRES\t  40.00\t  40.00\n")
    return path
