from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from sesame.views import LoginView

from readsense_site.people.accounts import SignedInRequest
from readsense_site.people.api_tokens import replace_api_token
from readsense_site.people.models import OIDC_ISSUER, User


class SignInByLink(LoginView):
    def login_failed(self) -> HttpResponse:
        messages.error(self.request, "That sign-in link has expired or is incomplete. Ask for a new one.")
        return redirect("account_login")

    def login_success(self) -> HttpResponse:
        user = self.request.user
        if isinstance(user, User) and needs_password(user):
            advice = '<a href="{}">Set a password</a> now, since your sign-in link works for a day only.'
            messages.info(self.request, format_html(advice, reverse("account_set_password")))
        return super().login_success()


def has_single_sign_on(user: User) -> bool:
    return user.person.identities.filter(issuer__startswith=OIDC_ISSUER).exists()


def needs_password(user: User) -> bool:
    is_demo = (user.email or "").endswith(".invalid")
    return not (is_demo or user.has_usable_password() or has_single_sign_on(user))


def account(request: SignedInRequest) -> HttpResponse:
    token = replace_api_token(request.user) if request.method == "POST" else None
    is_connected = has_single_sign_on(request.user)
    return render(request, "people/account.html", {"token": token, "is_connected": is_connected})
