"""Indicators straight from files, with no study around them."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

import polars as pl

from analytics.errors import InputError
from analytics.formats.gaze.reading import read_all_gaze
from analytics.formats.matching import match_names
from analytics.formats.word_boxes import is_ias, read_word_boxes
from analytics.gaze import tables
from analytics.gaze.analysis import analyse, stimulus_name, trials_of
from analytics.gaze.parameters import Parameters, Stimulus
from analytics.gaze.recording import GazeRecording


def indicator_table(
    paths: Iterable[Path | str] | Path | str, parameters: Parameters | None = None
) -> pl.DataFrame:
    """One row for each trial of each person in the files. An empty cell's reason is in `unavailable`.

    Word boxes come from the .ias files that a recording names: those among `paths`, else those on disk.
    """
    files = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    box_files = [path for path in files if path.suffix.lower() == ".ias" and is_ias(path)]
    parts = []
    for path in (path for path in files if path not in box_files):
        try:
            for recording in read_all_gaze(path):
                trials = analyse(
                    recording, parameters, _stimuli(recording, parameters, path, box_files)
                ).trials
                parts.append(trials.select(pl.lit(str(path)).alias("file"), *tables.TRIALS))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    if not parts:
        raise InputError("Name at least one recording.")
    return pl.concat(parts)


def _stimuli(
    recording: GazeRecording, parameters: Parameters | None, path: Path, given: Sequence[Path]
) -> dict[str, Stimulus]:
    trials = {stimulus_name(trial): trial for trial in trials_of(recording, parameters or Parameters())}
    nearby = _own_box_files(path) if any(trial.word_box_file for trial in trials.values()) else []
    stimuli = {}
    for name, trial in trials.items():
        named = trial.word_box_file or f"{PureWindowsPath(name).stem}.ias"
        as_named = path.parent / PureWindowsPath(named).as_posix()
        on_disk = (
            as_named
            if trial.word_box_file and as_named.suffix.lower() == ".ias" and as_named.is_file()
            else None
        )
        among_given, near = (match_names([named], map(str, paths)).get(named) for paths in (given, nearby))
        if source := among_given or on_disk or near:
            try:
                boxes = next(iter(read_word_boxes(source).values()))
            except InputError as error:
                raise InputError(f"{source}: {error}") from error
            stimuli[name] = Stimulus(boxes.boxes, boxes.words)
    return stimuli


def _own_box_files(path: Path) -> list[str]:
    """Each participant has an IA_1.ias, so only a folder named after this recording will do."""
    code = path.name.split(".")[0]
    folders = (path.parent / code, path.parent / code / "aoi", path.parent / "aoi" / code)
    return [str(file) for folder in folders for file in folder.glob("*.ias")]
