from django.urls import path

from readsense_site.teaching import views

app_name = "teaching"
urlpatterns = [
    path("t/guidance", views.page_guidance, name="guidance"),
    path("courses/<int:course_id>/topics/levels/", views.levels, name="levels"),
]
