"""Under /accounts/, by the names that allauth looks for."""

from django.urls import include, path

from readsense_site.people import oidc

urlpatterns = [
    path("", include("allauth.account.urls")),
    path("oidc/<slug:provider_id>/login/", oidc.start, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/login/callback/", oidc.callback, name="openid_connect_callback"),
]
