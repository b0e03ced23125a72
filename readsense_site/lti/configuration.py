"""What an LMS is told about ReadSense. It is asked for the class list alone, and never for grades."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

from readsense_site.lti.messages import DEEP_LINKING, RESOURCE_LINK

ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
NAME, DESCRIPTION = "ReadSense", "Course readings that show how students read, if they agree."
CANVAS_PRIVACY = "name_only"
CANVAS_CHOOSERS = ["link_selection", "editor_button"]


def address(route: str, **query: str) -> str:
    return settings.SITE_URL + reverse(route, query=query)


def choosing_address() -> str:
    """Tells the first step of a launch, which knows no message type yet, that it may stay in its frame."""
    return address("lti:launch", choose="1")


def icon_address() -> str:
    return f"{settings.SITE_URL}{settings.STATIC_URL}icon.svg"


def custom_parameters(is_canvas: bool) -> dict[str, str]:
    """`user_id` is the number that the LMS's own exports give."""
    canvas = {
        "user_id": "$Canvas.user.id",
        "acting_user": "$Canvas.masqueradingUser.id",
        "sections": "$com.instructure.User.sectionNames",
        "section_limited": "$Canvas.course.sectionRestricted",
    }
    return (canvas if is_canvas else {"user_id": "$User.id"}) | {"context_history": "$Context.id.history"}


def for_moodle() -> dict[str, str]:
    """By the labels of Moodle's form."""
    return {
        "Tool URL": address("lti:launch"),
        "Public keyset": address("lti:keys"),
        "Initiate login URL": address("lti:login"),
        "Redirection URI(s)": address("lti:launch"),
        "Content Selection URL": choosing_address(),
        "Custom parameters": "\n".join(map("=".join, custom_parameters(is_canvas=False).items())),
    }


def for_canvas() -> dict[str, Any]:
    """A developer key's JSON."""
    chooser = {"message_type": DEEP_LINKING, "target_link_uri": choosing_address()}
    placements = [
        {"placement": "course_navigation", "message_type": RESOURCE_LINK, "windowTarget": "_blank"},
        *(
            {"placement": name, **chooser, "selection_width": 800, "selection_height": 600}
            for name in CANVAS_CHOOSERS
        ),
    ]
    return {
        "title": NAME,
        "description": DESCRIPTION,
        "oidc_initiation_url": address("lti:login"),
        "target_link_uri": address("lti:launch"),
        "public_jwk_url": address("lti:keys"),
        "scopes": [ROSTER_SCOPE],
        "custom_fields": custom_parameters(is_canvas=True),
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(settings.SITE_URL).netloc,
                "privacy_level": CANVAS_PRIVACY,
                "settings": {"text": NAME, "icon_url": icon_address(), "placements": placements},
            }
        ],
    }


def for_registration(is_canvas: bool) -> dict[str, Any]:
    """The client registration of LTI Dynamic Registration 1.0."""
    chooser: dict[str, Any] = {"type": DEEP_LINKING, "target_link_uri": choosing_address(), "label": NAME}
    tool = {
        "domain": urlsplit(settings.SITE_URL).netloc,
        "description": DESCRIPTION,
        "target_link_uri": address("lti:launch"),
        "custom_parameters": custom_parameters(is_canvas),
        "claims": ["iss", "sub", "name", "email"],  # Moodle's exports often hold no id but the address
        "messages": [chooser],
    }
    if is_canvas:
        tool |= {
            "claims": ["iss", "sub", "name"],
            "https://canvas.instructure.com/lti/privacy_level": CANVAS_PRIVACY,
            "messages": [
                chooser | {"placements": CANVAS_CHOOSERS, "icon_uri": icon_address()},
                {"type": RESOURCE_LINK, "label": NAME, "placements": ["course_navigation"]},
            ],
        }
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["client_credentials", "implicit"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": NAME,
        "logo_uri": icon_address(),
        "initiate_login_uri": address("lti:login"),
        "redirect_uris": [address("lti:launch")],
        "jwks_uri": address("lti:keys"),
        "scope": ROSTER_SCOPE,
        TOOL_CONFIGURATION: tool,
    }
