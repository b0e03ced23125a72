from django.urls import include, path

from readsense_site.lab import api
from readsense_site.lab.gaze import api as gaze_api
from readsense_site.lab.gaze.views import parameters, results, texts
from readsense_site.lab.limits import REQUEST_BYTES
from readsense_site.lab.views import columns, participants, studies, uploads
from readsense_site.web.limits import body_limit

app_name = "lab"
pages = [
    path("", studies.overview, name="study"),
    path("settings/", studies.study_settings, name="settings"),
    path("invite/", studies.invite, name="invite"),
    path("members/<int:person_id>/remove/", studies.remove_member, name="remove_member"),
    path("delete/", studies.delete_study, name="delete"),
    path("files/", uploads.file_list, name="files"),
    path("files/add/", uploads.upload, name="upload"),
    path("files/<int:upload_id>/", uploads.original, name="original"),
    path("files/<int:upload_id>/columns/", columns.columns_page, name="columns"),
    path("files/<int:upload_id>/retry/", uploads.retry, name="retry"),
    path("files/<int:upload_id>/delete/", uploads.delete, name="delete_upload"),
    path("participants/", participants.participant_list, name="participants"),
    path("participants/<int:participant_id>/", participants.participant_page, name="participant"),
    path("participants/<int:participant_id>/erase/", participants.erase, name="erase"),
    path("recordings/<int:recording_id>/reassign/", participants.reassign, name="reassign"),
    path("recordings/retry/", studies.retry_recordings, name="retry_recordings"),
]
gaze_pages = [
    path("analysis/", parameters.study_parameters, name="parameters"),
    path("texts/", texts.stimulus_list, name="stimuli"),
    path("texts/<int:stimulus_id>/", texts.stimulus_page, name="stimulus"),
    path("texts/<int:stimulus_id>/files/", texts.stimulus_files, name="stimulus_files"),
    path("pictures/<int:picture_id>/", texts.picture, name="picture"),
    path("indicators/", results.indicators, name="indicators"),
    path("recordings/<int:recording_id>/", results.recording_page, name="gaze_recording"),
    path(
        "recordings/<int:recording_id>/analysis/",
        parameters.recording_parameters,
        name="recording_parameters",
    ),
    path("recordings/<int:recording_id>/trials/<int:number>/", results.trial_page, name="trial"),
    path("export/", results.exports, name="exports"),
    path("export/<slug:table>.<slug:ending>", results.export, name="export"),
]
endpoints = [
    path("", api.StudyDetail.as_view(), name="api_study"),
    path("uploads/", body_limit(REQUEST_BYTES)(api.UploadList.as_view()), name="api_uploads"),
    path("uploads/<int:upload_id>/", api.UploadDetail.as_view(), name="api_upload"),
    path("uploads/<int:upload_id>/file/", api.Original.as_view(), name="api_original"),
    path("participants/", api.ParticipantList.as_view(), name="api_participants"),
    path("participants/<int:participant_id>/", api.ParticipantDetail.as_view(), name="api_participant"),
    path("recordings/", api.RecordingList.as_view(), name="api_recordings"),
    path("recordings/<int:recording_id>/", api.RecordingDetail.as_view(), name="api_recording"),
]
gaze_endpoints = [
    path("uploads/<int:upload_id>/columns/", gaze_api.Columns.as_view(), name="api_columns"),
    path("parameters/", gaze_api.StudyParameters.as_view(), name="api_parameters"),
    path("questions/", gaze_api.Questions.as_view(), name="api_questions"),
    path("stimuli/", gaze_api.StimulusList.as_view(), name="api_stimuli"),
    path("stimuli/<int:stimulus_id>/", gaze_api.StimulusDetail.as_view(), name="api_stimulus"),
    path("word-boxes/", gaze_api.WordBoxList.as_view(), name="api_word_boxes"),
    path("pictures/", gaze_api.PictureList.as_view(), name="api_pictures"),
    path("indicators/", gaze_api.Indicators.as_view(), name="api_indicators"),
    path("recordings/<int:recording_id>/gaze/", gaze_api.Result.as_view(), name="api_result"),
    path(
        "recordings/<int:recording_id>/parameters/",
        gaze_api.OwnParameters.as_view(),
        name="api_own_parameters",
    ),
    path(
        "recordings/<int:recording_id>/trials/<int:number>/", gaze_api.TrialDetail.as_view(), name="api_trial"
    ),
    path("export/<slug:table>.<slug:ending>", gaze_api.Export.as_view(), name="api_export"),
]
urlpatterns = [
    path("join-study/<slug:code>/", studies.join, name="join"),
    path("studies/", studies.study_list, name="studies"),
    path("studies/new/", studies.new_study, name="new"),
    path("studies/<int:study_id>/", include(pages + gaze_pages)),
    path("api/studies/", api.StudyList.as_view(), name="api_studies"),
    path("api/studies/<int:study_id>/", include(endpoints + gaze_endpoints)),
]
