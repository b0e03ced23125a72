from django.contrib.auth.decorators import login_not_required
from django.urls import path

from readsense_site.people import views

app_name = "people"
urlpatterns = [
    path("sign-in/", login_not_required(views.SignInByLink.as_view()), name="sign_in_by_link"),
    path("account/", views.account, name="account"),
]
