"""Our signing keys, and the platforms'."""

from contextlib import suppress
from typing import Any

import jwt
from django.core.cache import cache
from django.db import transaction
from lti_tool.models import Key

from readsense_site.lti import fetching
from readsense_site.lti.messages import KeySet, parse
from readsense_site.lti.models import Platform

ALGORITHM = "RS256"
KEY_SET_LIFETIME_S = 600
FETCHES_PER_MINUTE = 30
CLOCK_LEEWAY_S = 60


def current_key() -> Key:
    return Key.objects.active().order_by("datetime_created").last() or Key.objects.generate()


@transaction.atomic
def rotate() -> None:
    """The key before stays published, for messages that are on their way. Older ones are deleted."""
    Key.objects.exclude(pk=current_key().pk).delete()
    Key.objects.generate()


def verified_payload(platform: Platform, token: str) -> dict[str, Any]:
    """Raises PyJWT's errors. If no remembered key fits, the platform may have rotated, so it is asked."""
    name = f"lti:keys:{platform.pk}:{platform.datetime_modified.timestamp()}"
    with suppress(jwt.InvalidSignatureError):
        return _decode(platform, token, cache.get(name, []))
    cache.add(f"{name}:fetches", 0, timeout=60)
    if cache.incr(f"{name}:fetches") > FETCHES_PER_MINUTE and name in cache:
        raise jwt.InvalidSignatureError
    with fetching.Session() as session:
        body = fetching.body_of(session.get(platform.keyset_url), "key set")
    keys = parse(body, KeySet, "key set").keys
    cache.set(name, keys, KEY_SET_LIFETIME_S)
    return _decode(platform, token, keys)


def _decode(platform: Platform, token: str, keys: list[dict[str, Any]]) -> dict[str, Any]:
    key_id = jwt.get_unverified_header(token).get("kid")
    for key in keys:
        if key.get("kid") == key_id and key.get("kty") == "RSA":
            return jwt.decode(
                token,
                jwt.PyJWK(key, ALGORITHM).key,
                algorithms=[ALGORITHM],
                audience=platform.client_id,
                issuer=platform.issuer,
                leeway=CLOCK_LEEWAY_S,
                options={"require": ["exp", "iat"]},
            )
    raise jwt.InvalidSignatureError
