"""The OpenID Connect exchange by which an LMS says who is opening a link.

The browser keeps a secret in a cookie, the nonce is that secret's digest, and the state is the signed nonce.
So nothing is stored before a launch is verified, and it signs in only the browser that began it.
"""

import json
from collections.abc import Mapping
from datetime import timedelta

import jwt
from django.core import signing
from django.db import IntegrityError, transaction
from django.utils import timezone
from lti_tool.models import LtiDeployment

from analytics.errors import InputError
from readsense_site.lti import configuration, keys
from readsense_site.lti.fetching import origin_of, with_query
from readsense_site.lti.messages import CLAIM, DEEP_LINKING, RESOURCE_LINK, Claims, parse
from readsense_site.lti.models import Platform, UsedNonce

STATE_LIFETIME = timedelta(minutes=10)
SALT = "readsense.lti"
LOGIN_PARAMETERS = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")

AGAIN = "Go back to your course, reload the page, and open the link again."
TELL = "Please tell the administrator of ReadSense."
NOT_FROM_LMS = "This page opens from a link in your course, in an LMS such as Moodle or Canvas."
EXPIRED = f"This launch has expired. {AGAIN}"
USED = f"This launch has already been used. {AGAIN}"
WRONG_AUDIENCE = f"This launch was meant for another tool: its audience is not our client id. {TELL}"
WRONG_SIGNATURE = f"This launch is not signed with one of the LMS's keys. {TELL}"
SWITCHED_OFF = "The administrator of ReadSense has switched off the connection to this LMS."
REASONS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: EXPIRED,
    jwt.ImmatureSignatureError: f"This launch is dated in the future, so a server's clock is wrong. {TELL}",
    jwt.InvalidAudienceError: WRONG_AUDIENCE,
    jwt.InvalidIssuerError: f"This launch names another issuer than the LMS that began it. {TELL}",
    jwt.InvalidSignatureError: WRONG_SIGNATURE,
    jwt.InvalidAlgorithmError: WRONG_SIGNATURE,
}


def platform_asking(login: Mapping[str, str]) -> Platform:
    if not (login.get("iss") and login.get("login_hint")):
        raise InputError(NOT_FROM_LMS)
    platforms = Platform.objects.filter(issuer=login["iss"])
    found = list(platforms.filter(client_id=login["client_id"]) if login.get("client_id") else platforms)
    if not found:
        raise InputError(f"This LMS is not registered with ReadSense under this issuer and client id. {TELL}")
    if len(found) > 1:
        raise InputError(f"This LMS is registered more than once, and did not send its client id. {TELL}")
    if not found[0].is_active:
        raise InputError(SWITCHED_OFF)
    return found[0]


def authentication_url(platform: Platform, login: Mapping[str, str], nonce: str) -> str:
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": configuration.address("lti:launch"),
        "state": signing.dumps([platform.pk, nonce], salt=SALT),
        "nonce": nonce,
    } | {name: login[name] for name in ("login_hint", "lti_message_hint") if name in login}
    return with_query(platform.auth_url, query)


def verify(reply: Mapping[str, object]) -> tuple[LtiDeployment, Claims]:
    if error := reply.get("error"):
        is_signed_out = error in ("login_required", "interaction_required")
        raise InputError(f"{'Sign in to the LMS first' if is_signed_out else 'The LMS refused'}. {AGAIN}")
    platform, nonce = _read_state(str(reply.get("state", "")))
    try:
        payload = keys.verified_payload(platform, str(reply.get("id_token", "")))
    except jwt.PyJWTError as error:
        raise InputError(REASONS.get(type(error), f"This launch is not valid: {error}. {TELL}")) from None
    if f"{CLAIM}context" not in payload:
        raise InputError("Open ReadSense from inside a course: this launch names none.")
    if "sub" not in payload:
        raise InputError(f"This launch is anonymous, and ReadSense must know who you are. {TELL}")
    claims = parse(json.dumps(payload).encode(), Claims, "launch")
    ours = platform.client_id
    if payload["aud"] not in (ours, [ours]) or (claims.azp or ours) != ours:
        raise InputError(WRONG_AUDIENCE)
    if claims.nonce != nonce:
        raise InputError(f"This launch answers another request than ours, so it may be a replay. {AGAIN}")
    _use_up(nonce)
    _check_kind(claims)
    deployment, _ = platform.deployments.get_or_create(deployment_id=claims.deployment_id)
    if not deployment.is_active:
        raise InputError(
            f"ReadSense does not accept the deployment “{claims.deployment_id}” of this LMS. "
            "The administrator of ReadSense can allow it under Admin, LMS."
        )
    return deployment, claims


def _read_state(state: str) -> tuple[Platform, str]:
    try:
        platform_id, nonce = signing.loads(state, salt=SALT, max_age=STATE_LIFETIME)
    except signing.SignatureExpired:
        raise InputError(EXPIRED) from None
    except signing.BadSignature:
        raise InputError(f"This launch did not begin at ReadSense. {AGAIN}") from None
    platform = Platform.objects.filter(pk=platform_id, is_active=True).first()
    if platform is None:
        raise InputError(SWITCHED_OFF)
    return platform, nonce


def _use_up(nonce: str) -> None:
    try:
        with transaction.atomic():
            UsedNonce.objects.filter(expires_at__lt=timezone.now()).delete()
            UsedNonce.objects.create(value=nonce, expires_at=timezone.now() + 2 * STATE_LIFETIME)
    except IntegrityError:
        raise InputError(USED) from None


def _check_kind(claims: Claims) -> None:
    if claims.version != "1.3.0" or claims.message_type not in (RESOURCE_LINK, DEEP_LINKING):
        raise InputError(f"ReadSense takes only LTI 1.3 link and deep linking launches. {TELL}")
    if claims.is_choosing:
        if not claims.deep_linking or "ltiResourceLink" not in claims.deep_linking.accept_types:
            raise InputError(
                "This place in the LMS does not take links. Add the reading to a module instead."
            )
        origin_of(claims.deep_linking.deep_link_return_url)
    elif claims.resource_link is None:
        raise InputError(f"This launch names no link. {TELL}")
