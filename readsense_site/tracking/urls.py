from django.urls import path

from readsense_site.tracking import views
from readsense_site.tracking.consumer import VisitConsumer

app_name = "tracking"
urlpatterns = [
    path("tracker.js", views.script, name="script"),
    path("t/session", views.session, name="session"),
    path("t/consent", views.consent, name="consent"),
    path("t/batches", views.batches, name="batches"),
    path("t/snapshot", views.snapshot, name="snapshot"),
    path("t/sign-in", views.sign_in, name="sign_in"),
]
socket_urlpatterns = [path("t/socket", VisitConsumer.as_asgi(), name="socket")]
