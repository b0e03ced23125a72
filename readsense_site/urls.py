from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from readsense_site.web.views import health, plotly_script

APPS = [
    "people",
    "operations",
    "courses",
    "tracking",
    "readings",
    "questions",
    "teaching",
    "rosters",
    "lab",
    "nirs",
    "profiles",
    "predictions",
    "terms",
    "privacy",
    "lti",
    "dashboards",
    "api",
]

handler500 = "readsense_site.web.outages.server_error"
urlpatterns = [
    path("healthz", health, name="health"),
    path("plotly.js", plotly_script, name="plotly"),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/", SpectacularSwaggerSplitView.as_view(), name="api_docs"),
    path("accounts/", include("readsense_site.people.account_urls")),
    *(path("", include(f"readsense_site.{app}.urls")) for app in APPS),
]
