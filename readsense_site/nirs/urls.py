from django.urls import include, path

from readsense_site.nirs import api
from readsense_site.nirs.views import answers, recordings, runs, setup
from readsense_site.web.limits import body_limit

app_name = "nirs"
pages = [
    path("channels/", setup.channels, name="channels"),
    path("trials/", setup.trials, name="trials"),
    path("answers/", answers.answers_page, name="answers"),
    path("recordings/<int:recording_id>/", recordings.recording_page, name="recording"),
    path("recordings/<int:recording_id>/trials/<int:number>/", recordings.trial_page, name="trial"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:number>/", runs.run_page, name="run"),
    path("runs/<int:number>/cancel/", runs.cancel, name="cancel"),
    path("runs/<int:number>/resume/", runs.resume, name="resume"),
    path("runs/<int:number>/export.zip", runs.export, name="export"),
]
endpoints = [
    path("settings/", api.Settings.as_view(), name="api_settings"),
    path("uploads/<int:upload_id>/columns/", api.Columns.as_view(), name="api_columns"),
    path("recordings/<int:recording_id>/", api.RecordingDetail.as_view(), name="api_recording"),
    path("answers/", body_limit(answers.REQUEST_BYTES)(api.Answers.as_view()), name="api_answers"),
    path("runs/", api.RunList.as_view(), name="api_runs"),
    path("runs/<int:number>/", api.RunDetail.as_view(), name="api_run"),
    path("runs/<int:number>/cancel/", api.Cancel.as_view(), name="api_cancel"),
    path("runs/<int:number>/resume/", api.Resume.as_view(), name="api_resume"),
    path("runs/<int:number>/held-out/", api.HeldOut.as_view(), name="api_held_out"),
    path("runs/<int:number>/export.zip", api.Export.as_view(), name="api_export"),
]
urlpatterns = [
    path("studies/<int:study_id>/nirs/", include(pages)),
    path("api/studies/<int:study_id>/nirs/", include(endpoints)),
]
