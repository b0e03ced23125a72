"""Running a peer, and timing ourselves as it is timed."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.harness import python_peer

PEERS = ("pymovements==0.28.0", "remodnav==1.1.2", "eyekit==0.7.1")
Result = TypeVar("Result")


def run_peer(name: str, items: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first item is run once more beforehand, so that no first call's cost is counted."""
    command = [
        str(python_peer(*PEERS)),
        "-I",
        "-W",
        "ignore",
        str(Path(__file__).with_name("peers.py")),
        name,
    ]
    request = json.dumps([items[0], *items], default=lambda array: array.tolist())
    output = subprocess.run(command, input=request, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])[1:]


def timed(job: Callable[[], Result]) -> tuple[Result, float]:
    """The result and CPU seconds of a second run, the first having loaded the kernels."""
    job()
    began = time.process_time()
    return job(), time.process_time() - began
