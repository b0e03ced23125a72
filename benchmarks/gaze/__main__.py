"""Lab gaze: reading files, detecting events, assigning lines and measuring words, beside their peers."""

from benchmarks.gaze import events, lines, reading, words
from benchmarks.harness import argument_parser, report

PARTS = {"reading": reading, "events": events, "lines": lines, "words": words}

parser = argument_parser(__doc__, "gaze")
parser.add_argument("--only", choices=PARTS, action="append", help="run this part alone; may be repeated")
arguments = parser.parse_args()
# Either the folder of gaze data or the one above it will do.
data = arguments.data / "gaze" if (arguments.data / "gaze").is_dir() else arguments.data

figures = {}
for name in arguments.only or PARTS:
    for figure, value in PARTS[name].measure(data.resolve()).items():
        print(f"{figure}: {value}", flush=True)
        figures[figure] = value
report(figures)
