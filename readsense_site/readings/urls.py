from django.urls import path

from readsense_site.readings import views

app_name = "readings"
urlpatterns = [path("courses/<int:course_id>/read/<int:page_id>/", views.read, name="read")]
