"""Signing in through the university's OpenID Connect provider.

allauth speaks the protocol. The outcome is kept as an `Identity`, so no token or other claim is stored.
"""

import logging
from typing import Any, NoReturn

from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect import views as protocol
from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.people.accounts import AccountAdapter
from readsense_site.people.models import NAME_CHARACTERS, OIDC_ISSUER, Identity, User

logger = logging.getLogger(__name__)


@login_not_required
@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    if provider_id != settings.OIDC_PROVIDER_ID or not settings.OIDC_NAME:
        raise Http404
    process = AuthProcess.CONNECT if "connect" in request.POST else AuthProcess.LOGIN
    provider = get_adapter().get_provider(request, provider_id)
    try:
        url = provider.redirect(request, process, get_next_redirect_url(request)).url
    except (OSError, KeyError) as error:  # The discovery document is out of reach, or is something else
        return failure(request, error)
    # Not a redirect: browsers hold a form's redirects to the CSP, and a provider may pass on to any other.
    response = render(request, "people/leaving.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


@login_not_required
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return protocol.callback(request, provider_id)
    except (OSError, KeyError) as error:
        return failure(request, error)


def failure(request: HttpRequest, cause: object) -> HttpResponse:
    logger.warning("OIDC sign-in failed: %r", cause)
    return refusal(request, "It was cancelled, took too long, or the sign-in service did not answer.")


def refusal(request: HttpRequest, reason: str) -> HttpResponse:
    return render(request, "people/not_signed_in.html", {"reason": reason}, status=401)


class OidcAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        try:
            response = finish(request, sociallogin)
        except InputError as error:
            response = refusal(request, str(error))
        raise ImmediateHttpResponse(response)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **_: Any
    ) -> NoReturn:
        raise ImmediateHttpResponse(failure(request, exception or request.GET.get("error", "unknown state")))


def finish(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    token, profile = (login.account.extra_data.get(part, {}) for part in ("id_token", "userinfo"))
    if not token.get("sub") or token["sub"] != profile.get("sub"):
        raise InputError("The sign-in service did not say who you are.")
    identity = Identity(issuer=OIDC_ISSUER + token["iss"], subject=token["sub"])
    owner = User.objects.filter(
        person__identities__issuer=identity.issuer, person__identities__subject=identity.subject
    ).first()
    if login.state.get("process") == AuthProcess.CONNECT:
        connect(request, identity, owner)
        return redirect("people:account")
    # An address and its verification must come from the same answer.
    user = owner or sign_up(identity, profile if profile.get("email") else {**profile, **token})
    return perform_login(request, user, redirect_url=login.get_redirect_url(request))


def connect(request: HttpRequest, identity: Identity, owner: User | None) -> None:
    """For someone who has now shown both the account's credentials and the provider's."""
    user = request.user
    if not isinstance(user, User) or not user.shown_address:
        raise InputError("Sign in to your own account first, and then connect it.")
    if owner is None:
        identity.person = user.person
        identity.save()
    elif owner != user:
        raise InputError("That sign-in already belongs to another ReadSense account.")


@transaction.atomic
def sign_up(identity: Identity, claims: dict[str, Any]) -> User:
    """With no role, and never into an existing account, which someone else may have made."""
    try:
        email = AccountAdapter().clean_email(forms.EmailField(max_length=254).clean(claims.get("email")))
    except ValidationError:
        raise InputError("The sign-in service gave no e-mail address. Tell whoever runs this site.") from None
    if User.objects.filter(email=email.lower()).exists():
        raise InputError(
            f"An account for {email} exists already. Sign in to it with its password or a sign-in link, "
            "and connect it on the account page. If it is not yours, tell whoever runs this site."
        )
    name = claims.get("name") or " ".join(
        str(claims.get(part) or "") for part in ("given_name", "family_name")
    )
    name = str(name).replace("\0", "").strip() or email
    is_verified = claims.get("email_verified", settings.OIDC_VERIFIES_ADDRESSES) in (True, "true")
    user = User.objects.create_user(email, name[:NAME_CHARACTERS], is_confirmed=is_verified)
    identity.person = user.person
    identity.save()
    return user
