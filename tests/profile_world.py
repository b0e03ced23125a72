"""Links and estimates for the tests of profiles."""

from django.utils import timezone

from readsense_site.nirs.models import Run
from readsense_site.predictions.models import Predictor
from readsense_site.profiles import linking, sharing
from readsense_site.profiles.models import Admission


def admit(course, study):
    return Admission.objects.get_or_create(course=course, study=study)[0]


def link(participant, student, is_shared=None):
    admission = admit(student.course, participant.study)
    assert linking.link(admission, [(participant.pk, student.pk)]) == 1
    made = admission.links.get(participant=participant)
    if is_shared is not None:
        sharing.choose(made, is_shared)
    return made


def estimate_ability(study, value=61.5, has_signal=True):
    """Of every participant."""
    facts = {"kind": "ability", "data": "gaze", "label": "score", "label_name": "Score", "state": "ready"}
    model = Predictor.objects.create(study=study, has_signal=has_signal, **facts)
    applied = model.applications.create(study=study, data="gaze", state="ready")
    for participant in study.participants.all():
        applied.estimates.create(participant=participant, value=value, error=4.25, is_held_out=True)


def finish_nirs_run(study, has_signal=True):
    """One that is right 80% of the time, and finds that each person understood two texts of three."""
    run = study.nirs_runs.create(
        number=study.nirs_runs.count() + 1,
        parameters={"labeling": "answer"},
        report={"has_signal": has_signal, "held_out": {"accuracy": 0.8}},
        state=Run.State.DONE,
        started_at=timezone.now(),
        **{"channels": [], "notes": [], "trial_count": 0, "work_total": 0},
    )
    for participant in study.participants.all():
        common = {"recording": participant.recordings.get(), "person": 0, "start_s": 0, "end_s": 9, "fold": 0}
        for number, (text, share) in enumerate({"Owls": 0.9, "Bees": 0.2, "Eels": 0.7}.items(), 1):
            run.trials.create(number=number, text=text, label=0, vote_shares=[1 - share, share], **common)
