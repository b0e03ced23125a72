"""Fetches a class list by LTI's Names and Role Provisioning Services 2.0: all of it, or an error."""

import time
from urllib.parse import urljoin

import requests
from pylti1p3.exception import LtiServiceException
from pylti1p3.service_connector import ServiceConnector

from analytics.errors import InputError
from readsense_site.lti import fetching, keys
from readsense_site.lti.configuration import ROSTER_SCOPE
from readsense_site.lti.messages import MemberPage, Participant, parse
from readsense_site.lti.models import Context, Platform

MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
PAGE_TIMEOUT_S = 60  # Moodle sends a whole class at once
TOTAL_TIMEOUT_S = 600
MAX_MEMBERS = 20_000
MAX_PAGES = 2_000


def fetch_participants(platform: Platform, context: Context) -> list[Participant]:
    """Those who have a role that we know. pylti1p3's own paging puts the next address in lower case."""
    participants: dict[str, Participant] = {}
    visited: set[str] = set()
    url, deadline_s = context.members_url, time.monotonic() + TOTAL_TIMEOUT_S
    with fetching.Session(PAGE_TIMEOUT_S) as session:
        token = _new_token(platform, session)
        while url:
            if fetching.origin_of(url) != fetching.origin_of(context.members_url):
                raise InputError("The next page of the class list is on another site, so it was not fetched.")
            if url in visited or len(visited) == MAX_PAGES or time.monotonic() > deadline_s:
                raise InputError("The pages of the class list did not come to an end.")
            visited.add(url)
            response = _get(session, url, token)
            if response.status_code == 401:  # The token has expired
                response = _get(session, url, token := _new_token(platform, session))
            page = parse(fetching.body_of(response, "class list"), MemberPage, "class list")
            if page.context and str(page.context.id) != context.lms_id:
                raise InputError("The LMS sent the class list of another course.")
            participants |= {each.subject: each for m in page.members if (each := m.participant).role}
            if len(participants) > MAX_MEMBERS:
                raise InputError(f"The class list has more than {MAX_MEMBERS:,} people.")
            following = response.links.get("next", {}).get("url") or page.next
            url = urljoin(url, following) if following else ""
    if not participants:
        raise InputError("The LMS sent a class list with nobody on it.")
    return list(participants.values())


def _get(session: fetching.Session, url: str, token: str) -> requests.Response:
    return session.get(url, headers={"Authorization": f"Bearer {token}", "Accept": MEDIA_TYPE})


def _new_token(platform: Platform, session: fetching.Session) -> str:
    keys.current_key()
    try:
        return ServiceConnector(platform.to_registration(), session).get_access_token([ROSTER_SCOPE])
    except LtiServiceException as error:
        raise InputError(
            f"The LMS refused an access token, with HTTP {error.response.status_code}. Its administrator "
            "may need to allow Names and Roles for ReadSense."
        ) from None
    except (requests.JSONDecodeError, KeyError, TypeError):
        raise InputError("The LMS's reply held no access token.") from None
