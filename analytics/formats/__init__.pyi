from .description import describe as describe
from .gaze.mapping import ColumnMapping as ColumnMapping
from .gaze.mapping import MappingNeededError as MappingNeededError
from .gaze.reading import read_all_gaze as read_all_gaze
from .gaze.reading import read_gaze as read_gaze
from .lms.reading import read_gradebook as read_gradebook
from .nirs import read_nirs as read_nirs
from .word_boxes import read_word_boxes as read_word_boxes
