"""The job that converts one recording, and the stored haemoglobin that pages draw."""

import hashlib
from dataclasses import asdict
from functools import partial
from typing import IO, Any

import numpy as np
from django.db import transaction
from django.template.defaultfilters import pluralize

from analytics.errors import InputError
from analytics.formats.nirs import describe_nirs
from analytics.nirs import Haemoglobin, NirsRecording, haemoglobin
from analytics.nirs.features import trial_features
from analytics.nirs.quality import channel_quality
from analytics.nirs.storage import load_recording
from analytics.nirs.trials import TRIAL_SAMPLES, find_trials, stretch
from readsense_site.jobs import outbox
from readsense_site.lab import files
from readsense_site.lab.models import Participant, Recording
from readsense_site.lab.recordings import finish, waiting_recording
from readsense_site.nirs.models import Signals
from readsense_site.nirs.preparation import preparation_of
from readsense_site.nirs.renumbering import make_room

CONVERT_JOB = "nirs.convert_recording"
COMPILE_JOB = "nirs.compile_kernels"
OUTLINE_SAMPLES = 100  # of each trial, for averages
MAX_RECORDING_TRIALS = 2000
POOR_SHARE = 0.2  # of channels, to flag a recording; nearly every one has a few


def stored_recording(recording: Recording) -> NirsRecording:
    with recording.file.open("rb") as file:
        return load_recording(file)


def digest_of(measured: NirsRecording) -> str:
    digest = hashlib.sha256(repr((measured.measure, measured.pairs)).encode())
    for array in (measured.time_s, measured.values, measured.distance_mm, measured.wavelengths_nm):
        digest.update(b"" if array is None else array.tobytes())
    return digest.hexdigest()


def convert(recording_id: int) -> None:
    if (recording := waiting_recording(recording_id)) is None:
        return
    preparation = preparation_of(recording.participant.study)
    measured = stored_recording(recording)
    try:
        converted = haemoglobin(measured, **preparation.preprocessing)
        trials = find_trials(measured.markers, measured.time_s, preparation.trial_rule)
        if len(trials) > MAX_RECORDING_TRIALS:
            raise InputError(f"The start markers give over {MAX_RECORDING_TRIALS:,} trials. Choose others.")
    except InputError as error:
        with transaction.atomic():
            finish(recording, str(error), failed=True)
        return

    outlines = np.full((len(measured.pairs), len(trials), 3, OUTLINE_SAMPLES), np.nan, np.float32)
    gaps = {}
    for index, trial in enumerate(trials):
        if not trial.problem:
            # Means of blocks, since single samples would fold the pulse into slow waves.
            outlines[:, index] = (
                stretch(converted, trial).reshape(*outlines[:, index].shape, -1).mean(axis=-1)
            )
            if (missing := np.isnan(outlines[:, index]).any(axis=(1, 2))).any():
                gaps[trial.number] = np.array(measured.pairs)[missing].tolist()
    quality = channel_quality(measured)
    doubtful = [channel.pair for channel in quality if channel.problems]
    is_poor = len(doubtful) >= POOR_SHARE * len(quality)
    unusable = sum(bool(trial.problem) for trial in trials)
    flags = [
        *measured.notes,
        *([f"Poor quality in {len(doubtful)} of {len(quality)} channels."] if is_poor else []),
        *([f"{unusable} of {len(trials)} trials cannot be used."] if unusable else []),
    ]
    message = f"{len(quality)} channel{pluralize(len(quality))}"
    if preparation.start_markers:
        message += f", {len(trials)} trial{pluralize(len(trials))}"

    with files.staged(recording.participant.study_id) as unclaimed:
        name = unclaimed.write(partial(_save, converted, outlines))
        with transaction.atomic():
            if not finish(recording, message, flags):
                return
            earlier = Signals.objects.filter(recording=recording)
            origin = recording.upload.path if recording.upload else "".join(one.origin for one in earlier)
            is_new = not earlier.delete()[0]
            signals = Signals.objects.create(
                recording=recording,
                origin=origin,
                digest=digest_of(measured),
                description=describe_nirs(measured),
                channels=[asdict(channel) for channel in quality],
                markers=measured.markers,
                trials=[asdict(trial) for trial in trials],
                gaps=gaps,
                file=name,
            )
            if is_new:
                make_room(signals, Participant.objects.get(recordings=recording))
            outbox.enqueue(COMPILE_JOB, [0] if trials else [])
        unclaimed.clear()


def compile_kernels(_: int) -> None:
    """Fills Numba's cache, so that a trial's page compiles nothing in the process that serves classes."""
    trial_features(np.random.default_rng(0).normal(size=(3, TRIAL_SAMPLES)))


def _save(converted: Haemoglobin, outlines: np.ndarray, file: IO[bytes]) -> None:
    """An array for each pair, so that a page reads only the one that it shows."""
    arrays: dict[str, Any] = {"time_s": converted.time_s}
    for index in range(len(converted.pairs)):
        arrays |= {f"series{index}": converted.micromolar[index], f"outlines{index}": outlines[index]}
    np.savez(file, **arrays)


def channel_haemoglobin(signals: Signals, pair: str) -> Haemoglobin:
    time_s, series = _read(signals, "time_s", f"series{signals.pairs.index(pair)}")
    return Haemoglobin((pair,), time_s, series[None])


def trial_outlines(signals: Signals, pair: str) -> np.ndarray:
    """(trials, chromophores, OUTLINE_SAMPLES), NaN where a trial is unusable."""
    return _read(signals, f"outlines{signals.pairs.index(pair)}")[0]


def _read(signals: Signals, *names: str) -> list[np.ndarray]:
    with signals.file.open("rb") as file, np.load(file) as archive:
        return [archive[name] for name in names]
