from django.urls import URLPattern, URLResolver, include, path

from readsense_site.dashboards.views import course, page, student, student_exports, teaching, topics

app_name = "dashboards"
of_student = [
    path("", student.student, name="student"),
    path("pages.csv", student_exports.pages_csv, name="student_pages_csv"),
    path("answers.csv", student_exports.answers_csv, name="student_answers_csv"),
    path("visits.csv", student_exports.visits_csv, name="visits_csv"),
    path("interest-matrix.csv", student_exports.matrix_csv, name="matrix_csv"),
    path("pages/<int:page_id>/", student.reading, name="reading"),
    path("pages/<int:page_id>/passages.csv", student_exports.blocks_csv, name="reading_blocks_csv"),
    path("visits/<int:visit_id>/", student.visit, name="visit"),
    path("visits/<int:visit_id>/timeline.csv", student_exports.timeline_csv, name="timeline_csv"),
    path("visits/<int:visit_id>/fixations.csv", student_exports.fixations_csv, name="fixations_csv"),
]
of_page = [
    path("", page.page, name="page"),
    path("delete/", page.delete, name="delete_page"),
    path("rename/", page.rename, name="rename_page"),
    path("topics/", topics.retag, name="retag"),
    path("passages.csv", page.blocks_csv, name="blocks_csv"),
    path("readers.csv", page.readers_csv, name="readers_csv"),
    path("who-read/", teaching.who_read, name="who_read"),
    path("who-read.csv", teaching.who_read_csv, name="who_read_csv"),
    path("teach-again/", teaching.teach_again, name="teach_again"),
    path("teach-again.csv", teaching.teach_again_csv, name="teach_again_csv"),
    path("wrong-answers/", teaching.wrong_answers, name="wrong_answers"),
    path("wrong-answers.csv", teaching.wrong_answers_csv, name="wrong_answers_csv"),
    path("whom-to-contact/", teaching.whom_to_contact, name="whom_to_contact"),
    path("whom-to-contact.csv", teaching.whom_to_contact_csv, name="whom_to_contact_csv"),
    path("how-long/", teaching.how_long, name="how_long"),
    path("how-long.csv", teaching.how_long_csv, name="how_long_csv"),
]
in_course: list[URLPattern | URLResolver] = [
    path("", course.overview, name="course"),
    path("section/", course.choose_section, name="choose_section"),
    path("pages.csv", course.pages_csv, name="pages_csv"),
    path("pages/<int:page_id>/", include(of_page)),
    path("students/", course.students, name="students"),
    path("students.csv", course.students_csv, name="students_csv"),
    path("students/<int:student_id>/", include(of_student)),
    path("interests/", course.interests, name="interests"),
    path("interests.csv", course.interests_csv, name="interests_csv"),
    path("topics/", topics.topics, name="topics"),
    path("topics.csv", topics.topics_csv, name="topics_csv"),
    path("topics/<int:topic_id>/", topics.topic, name="topic"),
]
urlpatterns = [
    path("", course.home, name="home"),
    path("courses/", course.courses, name="courses"),
    path("courses/<int:course_id>/", include(in_course)),
]
