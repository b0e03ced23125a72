from django.urls import include, path

from readsense_site.rosters.views import importing, roster, signing_in

app_name = "rosters"
in_course = [
    path("roster/", roster.roster, name="roster"),
    path("roster/upload/", importing.upload, name="upload"),
    path("roster/pair/", roster.pair, name="pair"),
    path("roster/codes/", roster.code_slips, name="codes"),
    path("roster/codes.csv", roster.codes_csv, name="codes_csv"),
    path("roster/<int:entry_id>/code/", roster.replace_code, name="replace_code"),
    path("scores.csv", roster.scores_csv, name="scores_csv"),
    path("scores/<int:item_id>/", roster.change_item, name="change_item"),
    path("students/<int:student_id>/scores.csv", roster.student_scores_csv, name="student_scores_csv"),
]
urlpatterns = [
    path("code/", signing_in.code, name="code"),
    path("sign-in/link/", signing_in.ask_for_link, name="ask_for_link"),
    path("sign-in/link/<slug:code>/", signing_in.open_link, name="open_link"),
    path("sign-in/finish/", signing_in.finish, name="finish"),
    path("courses/<int:course_id>/", include(in_course)),
]
