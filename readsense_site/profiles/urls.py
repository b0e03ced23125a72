from django.urls import include, path

from readsense_site.profiles.views import course, study

app_name = "profiles"
in_study = [
    path("", study.courses, name="courses"),
    path("<int:admission_id>/", study.links, name="links"),
    path("<int:admission_id>/links/<int:link_id>/delete/", study.unlink, name="unlink"),
]
in_course = [
    path("lab-studies/", course.studies, name="studies"),
    path("lab-studies/<int:admission_id>/remove/", course.dismiss, name="dismiss"),
    path("lab-links/<int:link_id>/", course.choose, name="choose"),
    path("students/<int:student_id>/lab-trials/<int:trial_id>/picture/", course.picture, name="picture"),
]
urlpatterns = [
    path("admit-study/<slug:code>/", study.accept, name="accept"),
    path("studies/<int:study_id>/students/", include(in_study)),
    path("courses/<int:course_id>/", include(in_course)),
]
