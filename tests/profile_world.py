"""Links and estimates for the tests of profiles."""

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
    facts = {"kind": "comprehension", "data": "nirs", "label": "answer", "label_name": "Answers"}
    model = Predictor.objects.create(study=study, has_signal=has_signal, state="ready", **facts)
    applied = model.applications.create(study=study, data="nirs", state="ready")
    for participant in study.participants.all():
        for text, value in {"Owls": "understood", "Bees": "not understood", "Eels": "understood"}.items():
            applied.estimates.create(
                participant=participant, trial=text, value=value, error=0.2, is_held_out=True
            )
