from django.urls import include, path

from readsense_site.questions import endpoints, views

app_name = "questions"
of_page = [
    path("", views.page, name="page"),
    path("new/", views.edit, name="new"),
    path("<int:question_id>/", views.edit, name="edit"),
    path("<int:question_id>/delete/", views.delete, name="delete"),
]
urlpatterns = [
    path("t/questions", endpoints.questions, name="sheet"),
    path("t/rating", endpoints.rating, name="rating"),
    path("t/answers", endpoints.answers, name="answers"),
    path("courses/<int:course_id>/questions/", views.pages, name="pages"),
    path("courses/<int:course_id>/pages/<int:page_id>/questions/", include(of_page)),
]
