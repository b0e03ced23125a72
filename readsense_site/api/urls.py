from django.urls import URLPattern, URLResolver, include, path

from readsense_site.api import views

app_name = "api"
of_student = [
    path("", views.student_report, name="student"),
    path("interest-matrix/", views.interest_matrix, name="matrix"),
    path("pages/<int:page_id>/", views.reading_report, name="reading"),
    path("visits/", views.visits, name="visits"),
    path("visits/<int:visit_id>/timeline/", views.timeline, name="timeline"),
    path("visits/<int:visit_id>/fixations/", views.fixations, name="fixations"),
]
in_course: list[URLPattern | URLResolver] = [
    path("", views.course_report, name="course"),
    path("pages/", views.pages, name="pages"),
    path("pages/<int:page_id>/", views.page_report, name="page"),
    path("pages/<int:page_id>/readers/", views.readers, name="readers"),
    path("students/", views.students, name="students"),
    path("students/<int:student_id>/", include(of_student)),
    path("topics/", views.topics, name="topics"),
    path("interests/", views.interests, name="interests"),
]
urlpatterns = [
    path("api/courses/", views.courses, name="courses"),
    path("api/courses/<int:course_id>/", include(in_course)),
]
