from django.urls import URLPattern, URLResolver, include, path

from readsense_site.api import scores, teaching, views

app_name = "api"
of_student = [
    path("", views.student_report, name="student"),
    path("profile/", views.student_profile, name="student_profile"),
    path("interest-matrix/", views.interest_matrix, name="matrix"),
    path("pages/<int:page_id>/", views.reading_report, name="reading"),
    path("answers/", teaching.student_answers, name="student_answers"),
    path("guidance/", teaching.student_guidance, name="student_guidance"),
    path("scores/", scores.student_scores, name="student_scores"),
    path("visits/", views.visits, name="visits"),
    path("visits/<int:visit_id>/timeline/", views.timeline, name="timeline"),
    path("visits/<int:visit_id>/fixations/", views.fixations, name="fixations"),
]
in_course: list[URLPattern | URLResolver] = [
    path("", views.course_report, name="course"),
    path("pages/", views.pages, name="pages"),
    path("pages/<int:page_id>/", views.page_report, name="page"),
    path("pages/<int:page_id>/readers/", views.readers, name="readers"),
    path("pages/<int:page_id>/who-read/", teaching.who_read, name="who_read"),
    path("pages/<int:page_id>/teach-again/", teaching.teach_again, name="teach_again"),
    path("pages/<int:page_id>/wrong-answers/", teaching.wrong_answers, name="wrong_answers"),
    path("pages/<int:page_id>/whom-to-contact/", teaching.whom_to_contact, name="whom_to_contact"),
    path("pages/<int:page_id>/how-long/", teaching.how_long, name="how_long"),
    path("students/", views.students, name="students"),
    path("students/<int:student_id>/", include(of_student)),
    path("scores/", scores.class_scores, name="class_scores"),
    path("topics/", views.topics, name="topics"),
    path("interests/", views.interests, name="interests"),
]
urlpatterns = [
    path("api/courses/", views.courses, name="courses"),
    path("api/courses/<int:course_id>/", include(in_course)),
]
