"""Webcam gaze error beside WebGazer on rendered heads, our frame rate, and the quality gate on real readers."""

from benchmarks.harness import argument_parser, report
from benchmarks.webcam.estimators import compare

data = argument_parser(__doc__, "browser/gaze-rendered").parse_args().data
report(compare(data))
