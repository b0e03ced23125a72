from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from sesame.views import LoginView

from readsense_site.people.accounts import SignedInRequest
from readsense_site.people.api_tokens import replace_api_token
from readsense_site.people.models import OIDC_ISSUER


class SignInByLink(LoginView):
    def login_failed(self) -> HttpResponse:
        messages.error(self.request, "That sign-in link has expired or is incomplete. Ask for a new one.")
        return redirect("account_login")


def account(request: SignedInRequest) -> HttpResponse:
    token = replace_api_token(request.user) if request.method == "POST" else None
    is_connected = request.user.person.identities.filter(issuer__startswith=OIDC_ISSUER).exists()
    return render(request, "people/account.html", {"token": token, "is_connected": is_connected})
