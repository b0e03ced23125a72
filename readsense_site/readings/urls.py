from django.urls import include, path

from readsense_site.readings.views import reader, staff

app_name = "readings"
in_course = [
    path("read/<int:page_id>/", reader.read, name="read"),
    path("readings/", staff.reading_list, name="list"),
    path("readings/<int:page_id>/", staff.edit, name="edit"),
    path("readings/<int:page_id>/versions/<int:number>/", staff.original, name="original"),
    path("readings/<int:page_id>/delete/", staff.delete, name="delete"),
    path("readings/uploads/<int:upload_id>/dismiss/", staff.dismiss, name="dismiss"),
]
urlpatterns = [
    path("read/<int:page_id>/<slug:code>/", reader.enter, name="enter"),
    path("pictures/<slug:folder>/<slug:name>.webp", reader.picture, name="picture"),
    path("courses/<int:course_id>/", include(in_course)),
]
