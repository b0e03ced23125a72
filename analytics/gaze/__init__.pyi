from .analysis import Analysis as Analysis
from .analysis import analyse as analyse
from .detection import label_samples as label_samples
from .lines import assign_lines as assign_lines
from .parameters import Parameters as Parameters
from .parameters import Stimulus as Stimulus
from .parameters import Thresholds as Thresholds
