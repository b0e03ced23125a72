"""API tokens. Only their digests are stored, so a copy of the database holds none."""

import hashlib
import time

from allauth.account.adapter import get_adapter
from django.core.cache import cache
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, Throttled
from rest_framework.request import Request

from readsense_site.people.models import User, new_secret

WRONG_TOKENS_PER_MINUTE = 60


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def replace_api_token(user: User) -> str:
    token = new_secret()
    user.api_token_digest = digest(token)
    user.save(update_fields=["api_token_digest"])
    return token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, None] | None:
        """A right token always works: it cannot be guessed, and a campus may share one address."""
        try:
            return super().authenticate(request)
        except AuthenticationFailed:
            # Not allauth's limiter, which lets every GET through.
            minute, second = divmod(int(time.time()), 60)
            failures = f"wrong-tokens:{get_adapter().get_client_ip(request)}:{minute}"
            cache.add(failures, 0, timeout=120)
            if cache.incr(failures) > WRONG_TOKENS_PER_MINUTE:
                raise Throttled(60 - second, "This token is unknown, like many from your network.") from None
            raise

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = User.objects.filter(api_token_digest=digest(key), is_active=True).first()
        if user is None:
            raise AuthenticationFailed("This token is unknown. Make a new one on your account page.")
        return user, None


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
