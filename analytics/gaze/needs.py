"""What a measure can lack, and how to ask for it."""

from dataclasses import dataclass
from enum import StrEnum


class Need(StrEnum):
    """In order of how basic they are: a measure is reported as lacking the first that applies."""

    LAB_TRACKER = "lab_tracker"
    PUPIL = "pupil"
    BLINKS = "blinks"
    DEVICE_EVENTS = "device_events"
    SAMPLES = "samples"
    EVENTS = "events"
    GAZE = "gaze"
    POSITION = "position"
    SCREEN_FRAME = "screen_frame"
    SACCADE_TIMING = "saccade_timing"
    SCREEN_PIXELS = "screen_pixels"
    SCREEN_GEOMETRY = "screen_geometry"
    DIRECTION = "direction"
    WORD_BOXES = "word_boxes"
    TEXT_LENGTH = "text_length"
    FIXATION = "fixation"
    SACCADE = "saccade"
    REGRESSION = "regression"
    DURATION = "duration"


REASONS = {
    Need.LAB_TRACKER: "a webcam is too slow and too coarse for this",
    Need.PUPIL: "there is no pupil size",
    Need.BLINKS: "there are neither blinks nor samples to find them in",
    Need.DEVICE_EVENTS: "the file has none of the device's own fixations",
    Need.SAMPLES: "the chosen detector needs samples at 25 Hz or more",
    Need.EVENTS: "there are neither fixations nor samples at 25 Hz or more",
    Need.GAZE: "no gaze was recorded",
    Need.POSITION: "there are no gaze positions",
    Need.SCREEN_FRAME: "positions are not given on the screen",
    Need.SACCADE_TIMING: "saccades can be timed only at 50 Hz or more, or where the file gives their times",
    Need.SCREEN_PIXELS: "the screen's size in pixels is unknown",
    Need.SCREEN_GEOMETRY: "the screen's size and distance are unknown",
    Need.DIRECTION: "the reading direction is unknown",
    Need.WORD_BOXES: "the text's word boxes are unknown",
    Need.TEXT_LENGTH: "the text's length is unknown",
    Need.FIXATION: "there is no fixation",
    Need.SACCADE: "there are too few saccades",
    Need.REGRESSION: "there is no regression",
    Need.DURATION: "the trial has no length",
}

# The needs that a researcher can meet.
QUESTIONS = {
    Need.SCREEN_PIXELS: "How many pixels wide and high was the screen?",
    Need.SCREEN_GEOMETRY: "How large was the screen, and how far from the reader's eyes?",
    Need.DIRECTION: "Does the text run from left to right, or from right to left?",
    Need.WORD_BOXES: "Where were the words on the screen? Add each text's word boxes.",
    Need.TEXT_LENGTH: "How many characters does each text have? Word boxes with their words also tell.",
}


@dataclass(frozen=True)
class Question:
    """Something that neither the file nor the researcher gave."""

    need: Need
    text: str
    fields: tuple[str, ...]  # of `Parameters`, such as "screen.distance_mm"
    stimuli: tuple[str, ...]  # those that lack word boxes or a length
    measures: tuple[str, ...]  # what waits on the answer: names of indicators, and "words"
