from readsense_site.lab.models.gaze import GazeResult, Picture, Stimulus, Trial, WordBoxes
from readsense_site.lab.models.studies import (
    Mapping,
    Participant,
    Recording,
    Study,
    StudyInvitation,
    Upload,
)

__all__ = [
    "GazeResult",
    "Mapping",
    "Participant",
    "Picture",
    "Recording",
    "Stimulus",
    "Study",
    "StudyInvitation",
    "Trial",
    "Upload",
    "WordBoxes",
]
