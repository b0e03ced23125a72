from django.urls import path

from readsense_site.privacy.views import administration, own, researchers

app_name = "privacy"

urlpatterns = [
    path("your-data/", own.own, name="own"),
    path("your-data/erased/", own.erased, name="erased"),
    path("your-data/reader/<str:key>/", own.reader, name="reader"),
    path("your-data/lab-links/<int:link_id>/", own.claim, name="claim"),
    path("t/your-data", own.reader_link, name="reader_link"),
    path(
        "studies/<int:study_id>/erasures/<int:notice_id>/dismiss/",
        researchers.dismiss_notice,
        name="dismiss_notice",
    ),
    path("studies/<int:study_id>/claims/<int:claim_id>/", researchers.answer_claim, name="answer_claim"),
    path("admin/people/<int:person_id>/data/", administration.person, name="person"),
]
