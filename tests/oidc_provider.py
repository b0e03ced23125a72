"""A small OpenID Connect provider on loopback, which signs in whoever its `claims` describe."""

import base64
import contextlib
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, SECRET = "readsense", "a client's secret"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/.well-known/openid-configuration":
            endpoints = {
                f"{n}_endpoint": f"{provider.issuer}/{n}" for n in ("authorization", "token", "userinfo")
            }
            self.answer(200, {"issuer": provider.issuer, "jwks_uri": f"{provider.issuer}/keys", **endpoints})
        elif url.path == "/authorization":
            asked = provider.codes[code := secrets.token_hex(8)] = dict(parse_qsl(url.query))
            self.answer(
                302, {}, f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
        elif url.path == "/userinfo" and self.headers["Authorization"] == "Bearer access":
            self.answer(200, provider.claims)
        else:
            self.answer(404, {})

    def do_POST(self):
        provider, form = (
            self.server,
            dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())),
        )
        asked = provider.codes.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        given = (form["client_secret"], form["redirect_uri"], challenge.rstrip("="))
        if given != (SECRET, asked.get("redirect_uri"), asked.get("code_challenge")):
            self.answer(400, {"error": "invalid_grant"})
            return
        now_s = int(time.time())
        facts = {"iss": provider.issuer, "aud": CLIENT_ID, "iat": now_s, "exp": now_s + 60}
        token = jwt.encode(facts | provider.claims | provider.token_changes, provider.key, "RS256")
        self.answer(200, {"access_token": "access", "token_type": "Bearer", "id_token": token})

    def answer(self, status, body, location=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def running_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as provider:
        provider.issuer = f"http://localhost:{provider.server_port}"
        provider.key = rsa.generate_private_key(65537, 2048)
        provider.codes, provider.claims, provider.token_changes = {}, {}, {}
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        yield provider
        provider.shutdown()
