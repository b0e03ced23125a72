"""Webcam gaze error beside WebGazer on rendered heads, our frame rate, and the gate on real readers."""

from benchmarks.harness import REAL_DATA, argument_parser, report
from benchmarks.webcam.estimators import compare
from benchmarks.webcam.readers import gate

data = argument_parser(__doc__, "browser/gaze-rendered").parse_args().data
readers = REAL_DATA / "gaze/webcam/webqamgaze"
figures = compare(data)
if readers.is_dir():
    figures |= gate(readers)
report(figures)
