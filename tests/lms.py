"""An LMS on loopback. lti1p3platform makes and checks its messages, and shares no code with the tool."""

import contextlib
import functools
import json
import threading
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.test import Client
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.response import generate_next_link
from lti1p3platform.service_connector import NamesRoleProvisioningService

from readsense_site.lti import platforms
from readsense_site.lti.models import Platform

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
INSTRUCTOR, LEARNER = f"{VOCABULARY}membership#Instructor", f"{VOCABULARY}membership#Learner"
PAGE_SIZE = 2
COOKIE_PROBE = """<script>document.cookie = "probe=1; SameSite=None; Secure";
document.write(document.cookie.includes("probe") ? "cookies allowed" : "cookies blocked")</script>"""


@functools.cache
def key_pair(name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem().decode(), key.export_to_pem(private_key=True, password=None).decode()


def member(user_id, name, role=LEARNER, **more):
    return {"user_id": user_id, "name": name, "roles": [role], **more}


TEACHER = member("t-1", "Tess Okoye", INSTRUCTOR)
ADA = member("s-1", "Ada Lindqvist", lis_person_sourcedid="1001")
BEN = member("s-2", "Ben Ito", lis_person_sourcedid="1002")
CY = member("s-3", "Cy Moreau", lis_person_sourcedid="1003")


@dataclass
class Click:
    """What someone opens in the LMS. `claims` replaces parts of the launch."""

    who: dict
    course: str = "c-1"
    item: dict | None = None
    is_choosing: bool = False
    custom: dict = field(default_factory=dict)
    claims: dict = field(default_factory=dict)
    lifetime_s: int = 300
    key: str | None = None


class Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, lms, key=None):
        public, private = key_pair(key or lms.key)
        self._registration = (
            Registration()
            .set_iss(lms.url)
            .set_client_id(lms.client_id)
            .set_deployment_id("d-1")
            .set_oidc_login_url(f"{settings.SITE_URL}/lti/login/")
            .set_launch_url(f"{settings.SITE_URL}/lti/launch/")
            .set_deeplink_launch_url(f"{settings.SITE_URL}/lti/launch/?choose=1")
            .set_platform_public_key(public)
            .set_platform_private_key(private)
            .set_tool_key_set_url(f"{settings.SITE_URL}/lti/keys.json")
            .set_tool_key_set(lms.tool_keys)
        )

    def get_registration_by_params(self, **_):
        return self._registration


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Message(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


class Members(NamesRoleProvisioningService):
    def __init__(self, lms, request, course):
        super().__init__(request, Configuration(lms=lms), f"{lms.url}/Members/{course}")
        self.course, self.everyone = course, lms.members.get(course, [])

    def get_context_by_id(self):
        return Context(self.course, self.course, self.course)

    def is_resource_link_valid(self, context_id, resource_link_id):
        return resource_link_id == context_id

    def get_member_data_page(self, page=1, limit=PAGE_SIZE, **_):
        content = [dict(each) for each in self.everyone[(page - 1) * limit : page * limit]]
        return {"content": content, "has_next": page * limit < len(self.everyone)}


class Lms:
    """On `localhost`, which to a browser is another site than the tool's 127.0.0.1."""

    def __init__(self, port):
        self.url, self.port, self.client_id, self.key = f"http://localhost:{port}", port, "client-1", "first"
        self.tool_keys = None  # Fetched from the tool unless a test gives them
        self.members, self.clicks, self.items, self.requests = {}, [], [], []
        self.page_size, self.offer = PAGE_SIZE, {}
        self.interfere = lambda request: None  # May return a reply in place of the usual one

    def register(self):
        endpoints = platforms.usual_endpoints("moodle", self.url)
        platform = Platform(name="Test LMS", client_id=self.client_id, origins=[self.url], **endpoints)
        platform.has_locked_numbers = True
        platforms.save(platform, ["d-1"])
        return platform

    def login_url(self, click):
        self.clicks.append(click)
        login = Login(None, Configuration(lms=self))
        login.set_lti_message_hint(str(len(self.clicks)))
        if click.is_choosing:
            login.set_deeplinking_launch_url()
        elif click.item:
            login.set_launch_url(click.item["url"])
        return login.initiate_login(click.who["user_id"])

    def page_with(self, url):
        """The address of a course page that shows `url` in a frame."""
        return f"{self.url}/course?{urlencode({'src': url})}"

    def launch_form(self, query):
        click = self.clicks[int(query["lti_message_hint"]) - 1]
        assert (query["login_hint"], query["prompt"]) == (click.who["user_id"], "none")
        assert query["redirect_uri"] == f"{settings.SITE_URL}/lti/launch/"
        message = Message(SimpleNamespace(get_data=query), Configuration(lms=self, key=click.key))
        who = click.who
        message.set_user_data(who["user_id"], who["roles"], who["name"], who.get("email"))
        message.set_launch_context_claim(click.course, context_title=f"Biology {click.course}")
        message.set_custom_parameters_claim(click.custom | (click.item or {}).get("custom", {}))
        message.set_nrps(f"{self.url}/Members/{click.course}?limit={self.page_size}")
        message.set_ags(f"{self.url}/grades")
        message.set_extra_claims({f"{CLAIM}lis": {"person_sourcedid": who.get("lis_person_sourcedid")}})
        message.set_extra_claims(click.claims)
        message.set_id_token_expiration(click.lifetime_s)
        if click.is_choosing:
            message.set_dl(f"{self.url}/chosen", extra_data={"module": 7})
        else:
            message.set_resource_link_claim(f"{click.course}-link")
        return message.lti_launch()

    def signed_launch(self, click, client):
        """The form that the LMS has the browser post to the tool."""
        redirect = client.get(self.login_url(click))
        return self.launch_form(dict(parse_qsl(urlsplit(redirect["Location"]).query)))

    def open(self, who, client=None, **details):
        """Launches with Django's test client, and gives the last page."""
        client = client or Client()
        return client.post("/lti/launch/", self.signed_launch(Click(who, **details), client), follow=True)

    def take_choice(self, form):
        self.items += Configuration(lms=self).validate_deeplinking_resp(form)
        return self.items[-1]

    def answer(self, request):
        """A status, a page or JSON, and headers."""
        match request.path.split("/")[1:]:
            case ["course"]:
                probe = f"http://127.0.0.1:{self.port}/probe"
                return (
                    200,
                    "<h1>Test LMS</h1><script>onmessage = (e) => document.title = e.data.subject</script>"
                    f'<iframe id="tool" src="{escape(request.get_data["src"])}" '
                    'style="width: min(800px, 97%); height: 600px"></iframe>'
                    f'<iframe id="probe" src="{probe}" height="40"></iframe>',
                )
            case ["probe"]:
                return 200, COOKIE_PROBE
            case ["mod", "lti", "auth.php"]:
                form = self.launch_form(request.get_data)
                fields = "".join(
                    f'<input hidden name="{n}" value="{form[n]}">' for n in ("state", "id_token")
                )
                submit = "<script>document.forms[0].submit()</script>"
                return 200, f'<form method="post" action="{form["launch_url"]}">{fields}</form>{submit}'
            case ["mod", "lti", "certs.php"]:
                return 200, Configuration(lms=self).get_jwks()
            case ["mod", "lti", "token.php"]:
                return 200, Configuration(lms=self).get_access_token(request.form)
            case ["chosen"]:
                return 200, f"Added {escape(self.take_choice(request.form)['title'])}"
            case ["Members", course]:
                request.get_data = {n: v if n == "rlid" else int(v) for n, v in request.get_data.items()}
                service = Members(self, request, course)
                reply = service.handle_resp(service.handle_get_members)
                following = reply.result and reply.result.pop("next", None)
                return reply.code, reply.result, {"Link": generate_next_link(following)} if following else {}
            case ["openid-configuration"]:
                usual = platforms.usual_endpoints("moodle", self.url)
                return 200, {
                    "issuer": self.url,
                    "authorization_endpoint": usual["auth_url"],
                    "token_endpoint": usual["token_url"],
                    "jwks_uri": usual["keyset_url"],
                    "registration_endpoint": f"{self.url}/registrations",
                } | self.offer
            case ["registrations"] if request.headers["Authorization"] == "Bearer let-me-in":
                tool = "https://purl.imsglobal.org/spec/lti-tool-configuration"
                return 201, {"client_id": self.client_id, tool: {"deployment_id": "d-1"}}
        return 404, "Not found"

    def registration_url(self, link):
        query = {
            "openid_configuration": f"{self.url}/openid-configuration",
            "registration_token": "let-me-in",
        }
        return f"{link}?{urlencode(query)}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        lms, address = self.server.lms, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = SimpleNamespace(
            method=self.command,
            path=address.path,
            get_data=dict(parse_qsl(address.query)),
            body=body,
            form=dict(parse_qsl(body)),
            headers=self.headers,
        )
        lms.requests.append(request)
        status, content, *headers = lms.interfere(request) or lms.answer(request)
        is_page = isinstance(content, str)
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            for name, value in dict(*headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((content if is_page else json.dumps(content)).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def running_lms():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.lms = Lms(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.lms
        server.shutdown()
