from readsense_site.lab.models.files import LooseFiles
from readsense_site.lab.models.gaze import GazeResult, Picture, Stimulus, Trial, WordBoxes
from readsense_site.lab.models.studies import (
    ErasedCode,
    Mapping,
    Participant,
    Recording,
    Study,
    StudyInvitation,
    Upload,
)

__all__ = [
    "ErasedCode",
    "GazeResult",
    "LooseFiles",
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
