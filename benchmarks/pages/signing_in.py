"""Times the routes that only an LMS or an identity provider can open, with the tests' own on loopback."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import webtest
from django.urls import resolve, reverse

from benchmarks.pages.examples import NEED_A_PARTNER
from benchmarks.site import RunningSite
from readsense_site.courses.models import Course
from readsense_site.lti.models import RegistrationLink
from tests import lms as test_lms
from tests import oidc_provider


@contextlib.contextmanager
def identity_provider() -> Iterator[tuple[Any, dict[str, str]]]:
    """It, and the settings that make a site use it."""
    with oidc_provider.running_provider() as provider:
        yield (
            provider,
            {
                "READSENSE_OIDC_ISSUER": provider.issuer,
                "READSENSE_OIDC_CLIENT_ID": oidc_provider.CLIENT_ID,
                "READSENSE_OIDC_CLIENT_SECRET": oidc_provider.SECRET,
            },
        )


class Browser:
    """Follows redirects, and notes how long each of the site's routes took."""

    def __init__(self, site: RunningSite, times_ms: dict[str, list[float]]) -> None:
        self.site, self.times_ms, self.session = site, times_ms, requests.Session()
        self.session.trust_env = False

    def open(self, url: str, form: dict[str, Any] | None = None) -> requests.Response:
        url, began_s = urljoin(self.site.url, url), time.perf_counter()
        reply = self.session.request("GET" if form is None else "POST", url, data=form, allow_redirects=False)
        reply.raise_for_status()
        if (
            url.startswith(self.site.url)
            and (route := resolve(urlsplit(url).path).view_name) in NEED_A_PARTNER
        ):
            self.times_ms[route].append(1000 * (time.perf_counter() - began_s))
        following = reply.headers.get("Location") or reply.headers.get("Refresh", "").partition("url=")[2]
        return self.open(urljoin(url, following)) if following else reply

    def submit(self, page: requests.Response, **typed: str) -> requests.Response:
        """The page's first form that posts."""
        forms = webtest.TestResponse(page.text).forms.values()
        form = next(each for each in forms if each.method.lower() == "post")
        return self.open(urljoin(page.url, form.action), dict(form.submit_fields()) | typed)


def time_sign_ins(site: RunningSite, provider: Any, repeats: int) -> dict[str, list[float]]:
    """Each time it is someone's first, which makes their account."""
    times_ms: dict[str, list[float]] = defaultdict(list)
    course = Course.objects.earliest("pk")
    with test_lms.running_lms() as lms:

        def launch(who: dict[str, Any], **details: object) -> tuple[Browser, requests.Response]:
            browser = Browser(site, times_ms)
            return browser, browser.submit(browser.open(lms.login_url(test_lms.Click(who, **details))))

        link = RegistrationLink.objects.create(name="Another LMS", origin=lms.url)
        browser = Browser(site, times_ms)
        browser.submit(browser.open(lms.registration_url(reverse("lti:register", args=[link.code]))))
        browser, setting_up = launch(test_lms.TEACHER)
        browser.submit(setting_up, code=course.invitations.create().code)
        for number in range(repeats):
            launch(test_lms.TEACHER, is_choosing=True)
            _, home = launch(test_lms.member(f"s-{number}", f"Simulated student {number}"))
            if course.title not in home.text:
                raise RuntimeError(f"A launch ended at {home.url}")
    for number in range(repeats):
        provider.claims = {"sub": f"{number}", "email": f"{number}@example.edu", "email_verified": True}
        browser = Browser(site, times_ms)
        browser.open(reverse("account_login"))
        token = {"csrfmiddlewaretoken": browser.session.cookies["csrftoken"]}
        browser.open(reverse("openid_connect_login", args=["university"]), token)
    return dict(times_ms)
