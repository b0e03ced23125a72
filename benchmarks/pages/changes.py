"""Times what changes data: routes that have no GET, the API's other methods, and each page's own forms."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin, urlsplit

import webtest

from benchmarks.pages.calls import ROLES, Call, Reply
from benchmarks.pages.figures import Change, Choice
from benchmarks.pages.routes import Survey

NEEDS_ALL = re.compile(":.*(_apply|upload|claim|join |runs)|:apply")  # Of the rows, as they were built
REMOVES = re.compile("delete|remove|erase|dismiss|unlink|disconnect|deactivate", re.IGNORECASE)
READING_METHODS = {"GET", "HEAD", "OPTIONS"}
TYPED = {"email": "someone@example.org", "url": "https://other.example", "number": "1"}


def time_changes(survey: Survey, choices: Iterable[Choice]) -> dict[str, Change]:
    """Each once. Those that remove rows come last, from the innermost out."""
    shown = {choice.route: survey.call(choice) for choice in reversed(list(choices))}
    others = [route for route in survey.wanted() if route not in shown and route not in survey.missed]
    tries = {route: list(without_get(survey, route)) for route in others}
    for call in shown.values():
        tries |= other_methods(survey, call) if call.url.startswith("/api/") else own_forms(survey, call)

    def order(name: str) -> tuple[bool, bool, int, bool, bool]:
        route = name.split()[0]
        is_whole = route.endswith((":delete", ":api_study"))
        depth = len(survey.routes[route])
        return bool(REMOVES.search(name)), not NEEDS_ALL.search(name), -depth, is_whole, "Erase" in name

    changes = {}
    for name in sorted(tries, key=order):
        replies = []
        for call in tries[name]:
            survey.caller.sign_in(call.role)  # The last change may have ended the session
            replies.append(reply := survey.caller.send(call))
            if reply.got_in:
                changes[name] = Change(reply.total_ms, reply.status)
                if confirmation := confirming(call, reply):
                    saved = survey.caller.send(confirmation)
                    changes[f"{name} and save"] = Change(saved.total_ms, saved.status)
                break
        else:
            survey.miss(name, replies)
    return changes


def with_body(survey: Survey, call: Call, method: str) -> Call:
    body = survey.examples.bodies.get(call.route, "{}" if call.url.startswith("/api/") else {})
    return replace(call, method=method, body=body)


def methods_allowed(header: str) -> list[str]:
    return [method for method in header.split(", ") if method and method not in READING_METHODS]


def without_get(survey: Survey, route: str) -> Iterator[Call]:
    for call in (call for role in ROLES for call in survey.calls(route, role)):
        if (refusal := survey.caller.send(call)).status == 405:
            yield with_body(survey, call, methods_allowed(refusal.headers["Allow"])[0])


def other_methods(survey: Survey, call: Call) -> dict[str, list[Call]]:
    allowed = (
        methods_allowed(survey.caller.send(call).headers.get("Allow", "")) if call.method == "GET" else []
    )
    calls = survey.calls(call.route, call.role)
    return {
        f"{call.route} {method}": [with_body(survey, each, method) for each in calls] for method in allowed
    }


def own_forms(survey: Survey, call: Call) -> dict[str, list[Call]]:
    """Those that post back to the page, and hash no password. Any other action is timed as its own route."""
    found = {}
    for form in forms_of(survey.caller.send(call)):
        action = urljoin(call.url, form.action)
        posts_back = form.method.lower() == "post" and urlsplit(action).path == urlsplit(call.url).path
        if posts_back and not form.html.select("[type=password]"):
            label = " ".join(form.html.button.get_text().split()) if form.html.button else "form"
            body = filled_in(form) | survey.examples.typed.get(call.route, {})
            found[f"{call.route} “{label}”"] = [replace(call, url=action, method="POST", body=body)]
    return found


def confirming(call: Call, reply: Reply) -> Call | None:
    """The second step of an import, if the reply is its preview."""
    for form in forms_of(reply):
        if "draft" in form.fields:
            return replace(call, body=filled_in(form) | {"save": ""})
    return None


def forms_of(reply: Reply) -> list[webtest.Form]:
    return list(dict.fromkeys(webtest.TestResponse(reply.text).forms.values())) if reply.is_page else []


def filled_in(form: webtest.Form) -> dict[str, Any]:
    """As the page offers it, with a row ticked, required fields filled in, and its button pressed."""
    body: dict[str, Any] = {}
    for name, value in form.submit_fields():
        if isinstance(value, str) and name != "csrfmiddlewaretoken":  # The caller sends its own
            body.setdefault(name, []).append(value)
    for box in form.html.select("table [type=checkbox]", limit=1):
        body.setdefault(box["name"], box.get("value", "on"))
    for field in form.html.select("[required]"):
        if not any(body.get(field["name"], ())) and field.get("type") != "file":
            body[field["name"]] = field.get("value") or TYPED.get(field.get("type"), "An example")
    if (button := form.html.button) and button.get("name"):
        body[button["name"]] = button.get("value", "")
    return body
