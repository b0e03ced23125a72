from tests.lab_world import add, add_mapped, new_study, png, word_table
from tests.site.permissions.roles import EVERYONE, SIGNED_IN

RESEARCHERS = {"researcher", "other_researcher"}
OF_MEMBERS = """
    study settings invite remove_member delete files upload original retry delete_upload participants
    participant erase reassign columns parameters stimuli stimulus picture indicators gaze_recording
    stimulus_files retry_recordings
    recording_parameters trial exports export api_study api_uploads api_upload api_original api_participants
    api_participant api_recordings api_recording api_columns api_parameters api_questions api_stimuli
    api_stimulus api_word_boxes api_pictures api_indicators api_result api_own_parameters api_trial api_export
"""
ALLOWED = {
    "lab:join": EVERYONE,
    "lab:studies": SIGNED_IN,
    "lab:new": RESEARCHERS,
    "lab:api_studies": RESEARCHERS,
    **{f"lab:{name}": {"researcher"} for name in OF_MEMBERS.split()},
}


def arguments(world):
    study = new_study(world)
    colleague = type(world.researcher).objects.create_user("colleague@example.org", "Colleague").person
    study.members.add(colleague)
    add_mapped(study, "p1")
    add(study, {"story.png": png(), "words.csv": word_table("one", "two", "three")})
    participant, stimulus = study.participants.get(), study.stimuli.get()
    return {
        "study_id": study.pk,
        "code": study.invitations.create().code,
        "person_id": colleague.pk,
        "upload_id": study.uploads.get(path="table.csv").pk,
        "participant_id": participant.pk,
        "recording_id": participant.recordings.get().pk,
        "stimulus_id": stimulus.pk,
        "picture_id": stimulus.picture_id,
        "number": 1,
        "table": "trials",
        "ending": "csv",
    }
