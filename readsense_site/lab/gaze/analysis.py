"""The job that analyses one stored recording."""

import re
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import transaction
from django.template.defaultfilters import pluralize

from analytics import gaze
from analytics.errors import InputError
from analytics.gaze.indicators import MEASURES
from analytics.gaze.recording import GazeRecording
from analytics.gaze.storage import load_recording
from readsense_site.lab import files
from readsense_site.lab.gaze import result_file, stimuli
from readsense_site.lab.gaze.parameters import recording_parameters
from readsense_site.lab.models import GazeResult, Recording, Stimulus, Trial
from readsense_site.lab.recordings import finish, remeasured, waiting_recording

if TYPE_CHECKING:
    from analytics.gaze import Analysis

ANALYSIS_JOB = "lab.analyse_gaze"
MAX_TRIALS = 20_000
COMMON_MESSAGES = 30


def analyse_recording(recording_id: int) -> None:
    if recording := waiting_recording(recording_id):
        try:
            _analyse(recording)
        except InputError as error:
            with transaction.atomic():
                if finish(recording, str(error), failed=True):
                    # Results from other parameters must not pass for these ones'.
                    _drop_result(recording, [])


def _analyse(recording: Recording) -> None:
    from analytics.gaze.analysis import stimulus_name, trials_of

    with recording.file.open("rb") as stored:
        signal = load_recording(stored)
    parameters = recording_parameters(recording)
    trials = trials_of(signal, parameters)
    if len(trials) > MAX_TRIALS:
        raise InputError(f"The recording has more than {MAX_TRIALS:,} trials. Check the trial markers.")
    titles = {stimulus_name(trial): trial.stimulus or stimulus_name(trial) for trial in trials}
    shown = stimuli.register(recording.participant.study, titles)
    if shown is not None:
        analysis = gaze.analyse(signal, parameters, {name: _text(row) for name, row in shown.items()})
        _store(recording, signal, analysis, [shown[stimulus_name(trial)] for trial in trials])


def _text(stimulus: Stimulus) -> "gaze.Stimulus":
    if found := stimulus.word_boxes:
        return gaze.Stimulus(found.boxes, found.words, stimulus.characters)
    return gaze.Stimulus(characters=stimulus.characters)


def _store(recording: Recording, signal: GazeRecording, analysis: "Analysis", shown: list[Stimulus]) -> None:
    result = _result(signal, analysis)
    rows = _storable(analysis.trials.drop("participant").to_dicts())
    with files.staged(recording.participant.study_id) as unclaimed:
        name = unclaimed.write(partial(result_file.write, analysis, signal.unit))
        with transaction.atomic():
            if not finish(recording, _summary(result), _flags(analysis)):
                return
            if _drop_result(recording, rows):
                stimuli.ask_for_boxes_by_trial(recording.participant.study, {row["trial"] for row in rows})
            result.recording, result.file = recording, name
            result.save()
            stimuli.retitle({stimulus: row["stimulus"] for row, stimulus in zip(rows, shown, strict=True)})
            Trial.objects.bulk_create(
                Trial(
                    result=result,
                    index=index,
                    name=row["trial"],
                    stimulus=stimulus,
                    has_word_boxes=stimulus.word_boxes is not None,
                    row=row,
                )
                for index, (row, stimulus) in enumerate(zip(rows, shown, strict=True))
            )
        unclaimed.clear()


def _drop_result(recording: Recording, new_rows: list[dict[str, Any]]) -> bool:
    """Whether the trials that replace it differ."""
    old_rows = Trial.objects.filter(result__recording=recording).values_list("row", flat=True)
    if differs := list(old_rows) != new_rows:
        remeasured.send(Recording, recording=recording)
    GazeResult.objects.filter(recording=recording).delete()
    return differs


def _result(signal: GazeRecording, analysis: "Analysis") -> GazeResult:
    from analytics.gaze.analysis import METHOD_VERSION

    used = {"detector": analysis.detector, "screen": vars(analysis.screen)}
    columns = (analysis.trials[measure.name] for measure in MEASURES)
    return GazeResult(
        method_version=METHOD_VERSION,
        parameters=_storable(analysis.parameters.to_json() | used),
        loss=analysis.quality.loss,
        precision_deg=analysis.quality.precision_deg,
        accuracy_deg=analysis.quality.accuracy_deg,
        trial_count=len(analysis.trials),
        pupil_unit=signal.pupil_unit,
        means={column.name: [column.mean(), column.count()] for column in columns if column.count()},
        unavailable=dict(analysis.unavailable),
        questions=[
            {"need": question.need, "fields": question.fields, "measures": question.measures}
            for question in analysis.questions
        ],
        variables=_storable(sorted({name for trial in signal.trials for name in trial.variables})),
        common_messages=_storable(_common_messages(signal)),
    )


def _flags(analysis: "Analysis") -> list[str]:
    flags = [flag.message for flag in analysis.quality.flags]
    reason = analysis.unavailable.get("fixation_count")
    return [f"No fixations can be found: {reason}.", *flags] if reason else flags


def _summary(result: GazeResult) -> str:
    parts = [f"{result.trial_count:,} trial{pluralize(result.trial_count)}"]
    if result.loss is not None:
        parts.append(f"{result.loss:.0%} lost")
    if result.precision_deg is not None:
        parts.append(f"precision {result.precision_deg:.2f}°")
    return ", ".join(parts)


def _common_messages(signal: GazeRecording) -> list[str]:
    """The first words of messages, since what follows is mostly a number that differs each time."""
    starts = (re.match(r"[^\W\d][\w-]{2,40}", message.text) for message in signal.messages)
    return [word for word, _ in Counter(start[0] for start in starts if start).most_common(COMMON_MESSAGES)]


def _storable(value: Any) -> Any:
    """PostgreSQL's JSON holds neither NaN nor NUL."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=float).replace(rb"\u0000", rb"\ufffd"))
