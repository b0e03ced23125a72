"""What a sample can be. Detectors return these codes; `NAMES[codes]` spells them."""

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int8]

FIXATION, SACCADE, BLINK, OTHER = range(4)
NAMES = np.array(["fixation", "saccade", "blink", "other"])
