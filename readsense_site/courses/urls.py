from django.urls import include, path

from readsense_site.courses.views import joining, settings, setup, snapshots

app_name = "courses"
in_course = [
    path("choose/", joining.choose, name="choose"),
    path("setup/", setup.setup, name="setup"),
    path("settings/", settings.course_settings, name="settings"),
    path("sites/<int:site_id>/remove/", setup.remove_site, name="remove_site"),
    path("join-link/", setup.replace_join_link, name="replace_join_link"),
    path("secret/", setup.replace_secret, name="replace_secret"),
    path("invite/", settings.invite, name="invite"),
    path("members/<int:member_id>/remove/", settings.remove_member, name="remove_member"),
    path("delete/", settings.delete_course, name="delete"),
    path("snapshots/<int:snapshot_id>/", snapshots.preview, name="snapshot"),
    path("snapshots/<int:snapshot_id>/document/", snapshots.document, name="snapshot_document"),
]
urlpatterns = [
    path("join/<slug:code>/", joining.join, name="join"),
    path("join-staff/<slug:code>/", joining.join_staff, name="join_staff"),
    path("courses/new/", setup.new_course, name="new"),
    path("courses/<int:course_id>/", include(in_course)),
]
