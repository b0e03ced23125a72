from django.urls import path

from readsense_site.operations.views import people, status

app_name = "operations"
urlpatterns = [
    path("admin/", status.overview, name="status"),
    path("admin/jobs/retry/", status.retry, name="retry_all"),
    path("admin/jobs/<int:job_id>/retry/", status.retry, name="retry"),
    path("admin/mail/", status.try_mail, name="try_mail"),
    path("admin/people/", people.everyone, name="people"),
    path("admin/people/new/", people.invite, name="invite"),
    path("admin/people/<int:person_id>/", people.person, name="person"),
]
