from django.urls import path

from readsense_site.terms import views

app_name = "terms"
urlpatterns = [path("courses/<int:course_id>/copy/", views.copy, name="copy")]
