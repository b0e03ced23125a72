from django.urls import path

from readsense_site.privacy.views import administration, own

app_name = "privacy"

urlpatterns = [
    path("your-data/", own.own, name="own"),
    path("your-data/erased/", own.erased, name="erased"),
    path("your-data/reader/<str:key>/", own.reader, name="reader"),
    path("t/your-data", own.reader_link, name="reader_link"),
    path(
        "studies/<int:study_id>/erasures/<int:notice_id>/dismiss/", own.dismiss_notice, name="dismiss_notice"
    ),
    path("admin/people/data/", administration.find, name="find"),
    path("admin/people/<int:person_id>/data/", administration.person, name="person"),
]
