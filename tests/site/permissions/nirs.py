from readsense_site.nirs.planning import start_run
from tests.lab_world import add
from tests.nirs_world import ONE_VIEW, haemoglobin_table, ready_study

OF_MEMBERS = """
    channels trials answers recording trial runs run cancel resume export api_settings
    api_columns api_recording api_answers api_runs api_run api_cancel api_resume api_held_out api_export
"""
ALLOWED = {f"nirs:{name}": {"researcher"} for name in OF_MEMBERS.split()}


def arguments(world):
    study = ready_study(world)
    start_run(study, **ONE_VIEW)
    add(study, {"table.csv": haemoglobin_table("P09")})
    return {
        "study_id": study.pk,
        "upload_id": study.uploads.get(path="table.csv").pk,
        "recording_id": study.participants.first().recordings.get().pk,
        "number": 1,
    }
