from django.urls import include, path

from readsense_site.lti.views import administration, choosing, course, launch

app_name = "lti"
for_lms = [
    path("keys.json", launch.key_set, name="keys"),
    path("canvas.json", launch.canvas_json, name="canvas_json"),
    path("login/", launch.login, name="login"),
    path("launch/", launch.launch, name="launch"),
    path("arrive/<slug:code>/", launch.arrive, name="arrive"),
    path("choose/<slug:code>/", choosing.choose, name="choose"),
    path("register/<slug:code>/", administration.register, name="register"),
]
in_course = [
    path("", course.status, name="course"),
    path("left/<int:student_id>/remove/", course.remove_leaver, name="remove_leaver"),
    path("disconnect/", course.disconnect, name="disconnect"),
]
for_administrators = [
    path("", administration.platform_list, name="platforms"),
    path("add/", administration.add_platform, name="add_platform"),
    path("key/", administration.rotate_key, name="rotate_key"),
    path("<int:platform_id>/", administration.edit_platform, name="platform"),
    path("<int:platform_id>/change/", administration.change_platform, name="change_platform"),
]
urlpatterns = [
    path("lti/", include(for_lms)),
    path("courses/connect/", course.connection_code, name="connection_code"),
    path("courses/<int:course_id>/lms/", include(in_course)),
    path("admin/lms/", include(for_administrators)),
]
