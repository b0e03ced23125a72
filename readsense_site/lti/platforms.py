"""Registering an LMS, by pasted values or by LTI Dynamic Registration, and switching it off."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from msgspec import Struct, field

from analytics.errors import InputError
from readsense_site.lti import accounts, configuration, fetching, keys
from readsense_site.lti.fetching import origin_of
from readsense_site.lti.messages import Id, parse
from readsense_site.lti.models import Platform, RegistrationLink

# All the Canvas sites that Instructure hosts have one issuer, and one set of keys.
CANVAS_ISSUER, CANVAS_SIGN_IN = "https://canvas.instructure.com", "https://sso.canvaslms.com"
MAX_ISSUER_CHARACTERS = 200


def usual_endpoints(kind: str, address: str) -> dict[str, str]:
    presets = {
        "moodle": {
            "issuer": address,
            "auth_url": f"{address}/mod/lti/auth.php",
            "token_url": f"{address}/mod/lti/token.php",
            "keyset_url": f"{address}/mod/lti/certs.php",
        },
        "canvas": {
            "issuer": CANVAS_ISSUER,
            "auth_url": f"{CANVAS_SIGN_IN}/api/lti/authorize_redirect",
            "token_url": f"{origin_of(address)}/login/oauth2/token",
            "keyset_url": f"{CANVAS_SIGN_IN}/api/lti/security/jwks",
        },
    }
    return presets.get(kind, {})


def check_endpoints(platform: Platform) -> None:
    for url in (platform.auth_url, platform.token_url, platform.keyset_url):
        origin_of(url)
    if len(platform.issuer) > MAX_ISSUER_CHARACTERS:
        raise InputError(f"The issuer is longer than {MAX_ISSUER_CHARACTERS} characters.")
    others = Platform.objects.filter(issuer=platform.issuer).exclude(pk=platform.pk)
    if other := others.exclude(keyset_url=platform.keyset_url).first():
        raise InputError(
            f"“{other}” has this issuer with another key set, {other.keyset_url}. People are known by "
            "issuer, so each could sign in as the other's users."
        )


@transaction.atomic
def save(platform: Platform, deployment_ids: Iterable[str]) -> None:
    keys.current_key()
    platform.save()
    for deployment_id in deployment_ids:
        platform.deployments.update_or_create(deployment_id=deployment_id, defaults={"is_active": True})


@transaction.atomic
def switch(platform: Platform, is_on: bool) -> None:
    platform.is_active = is_on
    platform.save()
    if not is_on:
        accounts.sign_out_everyone(platform.issuer)


class Product(Struct):
    product_family_code: str = ""


class OpenIdConfiguration(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    product: Product = field(
        name="https://purl.imsglobal.org/spec/lti-platform-configuration", default_factory=Product
    )

    @property
    def is_canvas(self) -> bool:
        return self.product.product_family_code == "canvas"


class RegisteredTool(Struct):
    deployment_id: Id | None = None


class Client(Struct):
    client_id: Id
    tool: RegisteredTool = field(name=configuration.TOOL_CONFIGURATION, default_factory=RegisteredTool)


def register(link: RegistrationLink, configuration_url: str, token: str) -> Platform:
    """The link is used up only by success, so that the LMS's administrator can try again."""
    with fetching.Session() as session:
        if not (token.isascii() and token.isprintable()):
            raise InputError("The LMS's registration token is not valid.")
        session.headers["Accept"] = "application/json"
        if token:
            session.headers["Authorization"] = f"Bearer {token}"
        _require_own(link, configuration_url)
        body = fetching.body_of(session.get(configuration_url), "configuration")
        offer = parse(body, OpenIdConfiguration, "configuration")
        platform = _described(link, offer)
        request = configuration.for_registration(offer.is_canvas)
        body = fetching.body_of(session.post(offer.registration_endpoint, json=request), "registration")
    client = parse(body, Client, "registration")
    platform.client_id = client.client_id
    try:
        platform.full_clean()
    except ValidationError as error:
        raise InputError(f"The LMS's values cannot be stored. {' '.join(error.messages)}") from None
    with transaction.atomic():
        if not link.claim():
            raise InputError("This link has just been used.")
        save(platform, filter(None, [client.tool.deployment_id]))
    return platform


def _require_own(link: RegistrationLink, url: str) -> None:
    if origin_of(url) not in (link.origin, CANVAS_ISSUER, CANVAS_SIGN_IN):
        raise InputError(
            f"This link is for the LMS at {link.origin}, but the request names {origin_of(url)}."
        )


def _described(link: RegistrationLink, offer: OpenIdConfiguration) -> Platform:
    for url in (offer.issuer, offer.registration_endpoint):
        _require_own(link, url)
    platform = Platform(
        name=link.name,
        origins=[link.origin],
        has_locked_numbers=offer.is_canvas,
        issuer=offer.issuer,
        auth_url=offer.authorization_endpoint,
        token_url=offer.token_endpoint,
        keyset_url=offer.jwks_uri,
        audience=offer.authorization_server or "",
    )
    if origin_of(offer.issuer) != link.origin:  # A hosted Canvas, so it must have Instructure's keys
        platform.keyset_url = usual_endpoints("canvas", link.origin)["keyset_url"]
    check_endpoints(platform)
    return platform
