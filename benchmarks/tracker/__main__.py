"""The snippet beside clarity-js: size, bytes, main-thread time, and places that hold across screen widths.

The data folder holds pages/*.html and adserp/*.json.
"""

import gzip
import random
from collections import Counter
from pathlib import Path

from benchmarks.harness import ROOT, argument_parser, npm_peer, report
from benchmarks.site import running_site, scratch_database
from benchmarks.tracker.replay import read_trial

BUILT = ROOT / "static/built/tracker"


def gzip_bytes(path: Path) -> int:
    return len(gzip.compress(path.read_bytes()))


def measure(server_url: str, pages: list[Path], trials: list[Path]) -> dict[str, float]:
    # These need Django to be set up.
    from benchmarks.tracker.anchors import agreement
    from benchmarks.tracker.cost import costs

    clarity = npm_peer("clarity-js", "0.8.72") / "build/clarity.min.js"
    ours: Counter[str] = Counter()
    peer: Counter[str] = Counter()
    places: Counter[str] = Counter()
    samples = 0
    for page, trial in zip(pages, random.Random(0).choices(trials, k=len(pages)), strict=True):
        steps = read_trial(trial)
        samples += len(steps)
        page_ours, page_peer = costs(server_url, clarity, page, steps)
        page_places = agreement(server_url, page)
        print(f"{page.name}, {len(steps)} samples of {trial.stem}", flush=True)
        for name, total, part in (
            ("snippet", ours, page_ours),
            ("clarity", peer, page_peer),
            ("places", places, page_places),
        ):
            total.update(part)
            print(f"  {name}: {dict(part)}", flush=True)

    return {
        "core_gzip_bytes": gzip_bytes(BUILT / "tracker.script.js"),
        "panel_gzip_bytes": gzip_bytes(BUILT / "panel.module.js"),
        "peer_gzip_bytes": gzip_bytes(clarity),
        "samples": samples,
        "moves_kept": ours["moves_kept"] / ours["moves"],
        "bytes_per_sample": ours["sample_bytes"] / samples,
        "peer_bytes_per_sample": peer["sample_bytes"] / samples,
        "bytes_ratio": ours["sample_bytes"] / peer["sample_bytes"],
        "geometry_bytes_per_page": ours["page_bytes"] / len(pages),
        "peer_snapshot_bytes_per_page": peer["page_bytes"] / len(pages),
        "script_ms": ours["script_ms"],
        "peer_script_ms": peer["script_ms"],
        "script_ratio": ours["script_ms"] / peer["script_ms"],
        "task_ms": ours["task_ms"],
        "peer_task_ms": peer["task_ms"],
        "word_pairs": places["pairs"],
        "right_block": places["right_block"] / places["pairs"],
        "within_one_word": places["within_one_word"] / places["pairs"],
    }


def main() -> None:
    parser = argument_parser(__doc__, "browser")
    data = parser.parse_args().data
    pages, trials = sorted(data.glob("pages/*.html")), sorted(data.glob("adserp/*.json"))
    if not pages or not trials:
        parser.error(f"{data} must hold pages/*.html and adserp/*.json")
    with scratch_database(), running_site() as site:
        report({name: round(value, 4) for name, value in measure(site.url, pages, trials).items()})


if __name__ == "__main__":
    main()
