from django.urls import URLPattern, include, path

from readsense_site.predictions import api, model_files, sheets
from readsense_site.predictions.views import estimates, labels, models
from readsense_site.web.limits import body_limit

MODEL = "<int:model_id>/"
APPLICATION = f"{MODEL}estimates/<int:application_id>/"
pages = [
    path("", models.model_list, name="list"),
    path("new/<slug:kind>/", models.new_model, name="new"),
    path("tables/", labels.import_sheet, name="import"),
    path("tables/<int:sheet_id>/delete/", labels.delete_sheet, name="delete_sheet"),
    path(MODEL, models.model_page, name="model"),
    path(f"{MODEL}train/", models.train_again, name="train_again"),
    path(f"{MODEL}delete/", models.delete_model, name="delete"),
    path(f"{MODEL}model.npz", models.model_file, name="file"),
    path(f"{MODEL}estimates/", estimates.apply_model, name="apply"),
    path(APPLICATION, estimates.estimate_list, name="estimates"),
    path(f"{APPLICATION}estimates.csv", estimates.estimates_csv, name="estimates_csv"),
]
endpoints = [
    path("", api.ModelList.as_view(), name="api_list"),
    path("offers/", api.Offers.as_view(), name="api_offers"),
    path("tables/", body_limit(sheets.REQUEST_BYTES)(api.Sheets.as_view()), name="api_import"),
    path("tables/<int:sheet_id>/", api.SheetDetail.as_view(), name="api_sheet"),
    path(MODEL, api.ModelDetail.as_view(), name="api_model"),
    path(f"{MODEL}train/", api.TrainAgain.as_view(), name="api_train_again"),
    path(f"{MODEL}model.npz", api.ModelFile.as_view(), name="api_file"),
    path(f"{MODEL}estimates/", api.Apply.as_view(), name="api_apply"),
    path(APPLICATION, api.Estimates.as_view(), name="api_estimates"),
]
study_pages = [path("upload/", models.upload_model, name="upload")]
study_endpoints = [
    path("upload/", body_limit(model_files.REQUEST_BYTES)(api.UploadModel.as_view()), name="api_upload")
]
course_pages = [
    path("paths/", labels.label_paths, name="paths"),
    path(f"{APPLICATION}<int:estimate_id>/", estimates.neighbours, name="neighbours"),
]
course_endpoints = [path("paths/", api.Paths.as_view(), name="api_paths")]


def under(prefix: str, name: str, html: list[URLPattern], json: list[URLPattern]) -> object:
    routes = [path(f"{prefix}/models/", include(html)), path(f"api/{prefix}/models/", include(json))]
    return path("", include((routes, name)))


urlpatterns = [
    under("studies/<int:study_id>", "study_models", pages + study_pages, endpoints + study_endpoints),
    under("courses/<int:course_id>", "course_models", pages + course_pages, endpoints + course_endpoints),
]
