"""Feeds damaged files to the readers. The only right outcomes are a result and an InputError."""

import argparse
import faulthandler
import os
import random
import resource
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

# Before Numba loads. Its cache does not tell checked kernels from unchecked ones, so they get their own.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parent / "__pycache__")
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
os.environ["POLARS_MAX_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import django

django.setup()

from analytics.errors import InputError  # noqa: E402
from tests.fuzz.mutations import mutate  # noqa: E402
from tests.fuzz.seeds import FAMILIES, real_seeds  # noqa: E402

MEMORY_BYTES = 2 * 2**30
CASE_CPU_S = 5
HANG_S = 300


def outcome(seed):
    started_s = time.process_time()
    try:
        seed.read(seed.path)
        found = "read"
    except InputError as error:
        found = "out of memory" if isinstance(error.__cause__, MemoryError) else "refused"
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in Rust is no Exception
        found = f"{type(error).__name__} from {place(error)}"
    return "slow" if time.process_time() - started_s > CASE_CPU_S else found


def place(error):
    frames = traceback.extract_tb(error.__traceback__)
    last = next((frame for frame in reversed(frames) if "/analytics/" in frame.filename), frames[-1])
    return f"{last.filename.rpartition('/analytics/')[2]}:{last.lineno}"


def fuzz(seed, rounds, dice, outcomes, kept):
    for _ in range(rounds):
        victim = dice.choice(seed.files)
        whole = damaged = victim.read_bytes()
        for _ in range(dice.choice([1, 1, 2, 4])):
            damaged = mutate(damaged, dice)
        victim.write_bytes(damaged)
        faulthandler.dump_traceback_later(HANG_S, exit=True)
        outcomes[found := outcome(seed)] += 1
        if found not in ("read", "refused") and outcomes[found] == 1:
            copy = kept / str(len(outcomes))
            shutil.copytree(seed.path.parent, copy)
            print(f"{found}: {copy / seed.path.name}", flush=True)
        victim.write_bytes(whole)


def is_sound(seed):
    """Reading it once also loads and compiles all that its reader needs."""
    with suppress(InputError):
        seed.read(seed.path)
        return True
    return False


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("families", nargs="*", default=[], help=f"of {', '.join(FAMILIES)}; by default all")
    parser.add_argument("--rounds", type=int, default=300, help="damaged copies of each sound file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--files", type=Path, help="a folder of real files, in place of the fixtures")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    faulthandler.enable()
    # After a crash, this folder still holds the file that caused it.
    scratch, outcomes = Path(tempfile.mkdtemp(prefix="readsense-fuzz-")), Counter(read=0, refused=0)
    if options.files:
        seeds = list(filter(is_sound, real_seeds(scratch / "real", options.files)))
    else:
        seeds = []
        for family in options.families or FAMILIES:
            (scratch / family).mkdir()
            seeds += FAMILIES[family](scratch / family)
        assert not [seed.path for seed in seeds if not is_sound(seed)]
    for seed in seeds:
        fuzz(seed, options.rounds, random.Random(f"{options.seed} {seed.path.name}"), outcomes, scratch)
    print(f"{len(seeds)} files:", ", ".join(f"{count} {name}" for name, count in outcomes.items()))
    if len(outcomes) > 2:
        sys.exit(1)
    shutil.rmtree(scratch)


main()
