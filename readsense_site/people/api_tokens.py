"""API tokens. Only their digests are stored, so a copy of the database holds none."""

import hashlib

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from readsense_site.people.models import User, new_secret


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def replace_api_token(user: User) -> str:
    token = new_secret()
    user.api_token_digest = digest(token)
    user.save(update_fields=["api_token_digest"])
    return token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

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
