from readsense_site.jobs.registry import Queue, job
from readsense_site.lab import recordings
from readsense_site.nirs import demo, runs, signals, steps

job(runs.STEP_JOB, Queue.LONG, steps.give_up)(steps.run_step)
job(signals.COMPILE_JOB, Queue.LONG)(signals.compile_kernels)


@job(signals.CONVERT_JOB, Queue.LONG, recordings.give_up)
def convert_recording(recording_id: int) -> None:
    signals.convert(recording_id)
    demo.start_run_when_ready(recording_id)
