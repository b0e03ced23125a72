"""fNIRS: readers against MNE's values, ICEEMDAN beside PyEMD, the search beside scikit-learn, and honesty."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from analytics.errors import InputError
from analytics.evaluation.metrics import classification_metrics
from analytics.formats.nirs import read_nirs
from benchmarks.harness import argument_parser, report
from benchmarks.nirs import honesty, readers, speed, study

HONESTY_SIZE = {"people": 10, "trials": 16, "channels": 6}


def reading(data: Path) -> dict[str, Any]:
    facts = readers.expectations(data)
    wrong = {name: found for name, fact in facts.items() if (found := readers.mismatches(data / name, fact))}
    comparable = (name for name, fact in facts.items() if "hb_uM" in fact and name not in wrong)
    errors = [readers.haemoglobin_error(read_nirs(data / name), facts[name]) for name in comparable]
    return {
        "files": len(facts),
        "files_matching": len(facts) - len(wrong),
        "mismatches": wrong,
        "haemoglobin_max_error": max(errors, default=None),
    }


def decomposition(data: Path) -> dict[str, Any]:
    references = sorted(data.glob("iceemdan-reference/*.csv"))
    error = max(map(speed.reference_error, references), default=None)
    return {"iceemdan_error_sd": error, **speed.decomposition_speed(references[:1])}


def polygon(data: Path) -> dict[str, Any]:
    case = json.loads((data / "facts.json").read_text()).get("paper_metrics_strategy3_run1")
    if case is None:
        raise InputError("facts.json has no worked case.")
    metrics = classification_metrics(np.array([[case["TN"], case["FP"]], [case["FN"], case["TP"]]]))
    return {"polygon_area": metrics["polygon_area"], "polygon_area_expected": case["PAM"]}


def main() -> None:
    parts: dict[str, Callable[[], dict[str, Any]]] = {
        "readers": lambda: reading(options.data),
        "iceemdan": lambda: decomposition(options.data),
        "search": speed.search_speed,
        "polygon": lambda: polygon(options.data),
        "noise": lambda: honesty.on_noise(**HONESTY_SIZE),
        "planted": lambda: honesty.on_planted_effect(**HONESTY_SIZE),
        "tapping": lambda: honesty.on_finger_tapping(options.data / "finger-tapping"),
        "study": lambda: study.whole_study(study.SMALL if options.small else study.PAPERS_SIZE),
    }
    parser = argument_parser(__doc__, "nirs")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="default: every part")
    parser.add_argument("--small", action="store_true", help="run the whole study at a small size")
    options = parser.parse_args()
    figures: dict[str, Any] = {}
    for name in options.only:
        try:
            with threadpool_limits(1):
                found = parts[name]()
        except InputError as error:  # other data may lack a part
            found = {f"{name}_not_measured": str(error)}
        print(name, *(f"  {key}: {value}" for key, value in found.items()), sep="\n", flush=True)
        figures |= found
    report(figures)


if __name__ == "__main__":
    main()
