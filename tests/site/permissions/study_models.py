from readsense_site.predictions.models import Predictor, Sheet
from tests.lab_world import new_study

ROUTES = """
    list new import delete_sheet model train_again delete file apply estimates estimates_csv api_list
    api_offers api_import api_sheet api_model api_train_again api_file api_apply api_estimates
"""
ALLOWED = {f"study_models:{name}": {"researcher"} for name in [*ROUTES.split(), "upload", "api_upload"]}


def arguments(world):
    study = new_study(world)
    model = Predictor.objects.create(study=study, kind="ability", data="gaze", label="x")
    return {
        "study_id": study.pk,
        "model_id": model.pk,
        "application_id": model.applications.create(study=study, data="gaze").pk,
        "sheet_id": Sheet.objects.create(study=study, name="scores").pk,
        "kind": "ability",
    }
