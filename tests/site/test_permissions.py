"""Crosses every URL with every role. Each app states its rows in tests/site/permissions/."""

import importlib
from pathlib import Path

import pytest
from django.conf import settings
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from readsense_site.tracking.urls import socket_urlpatterns
from tests.site.permissions.roles import ROLES

TABLES = {
    path.stem: importlib.import_module(f"tests.site.permissions.{path.stem}")
    for path in sorted((Path(__file__).parent / "permissions").glob("*.py"))
    if path.stem != "roles"
}


def routes(resolver, prefix="", parameters=()):
    """Each route's name, with the names of its parameters."""
    for entry in resolver.url_patterns:
        names = (*parameters, *entry.pattern.regex.groupindex)
        if not isinstance(entry, URLResolver):
            yield f"{prefix}{entry.name}", names
        elif str(entry.pattern) != "accounts/":  # allauth's own pages
            yield from routes(entry, f"{entry.namespace}:" if entry.namespace else prefix, names)


ROUTES = dict(routes(get_resolver()))


def test_every_url_is_in_the_table():
    assert sorted(name for table in TABLES.values() for name in table.ALLOWED) == sorted(ROUTES)
    # The socket takes tokens, not cookies; test_socket.py tries each role on it.
    assert [route.name for route in socket_urlpatterns] == ["socket"]


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_each_role_gets_in_where_the_table_says_and_nowhere_else(table, world):
    arguments = table.arguments(world)
    wrong = []
    for role in ROLES:
        client = Client()
        if role != "nobody":
            client.force_login(getattr(world, role))
        for name, allowed in table.ALLOWED.items():
            url = reverse(name, kwargs={key: arguments[key] for key in ROUTES[name]})
            url += getattr(table, "QUERIES", {}).get(name, "").format(**arguments)
            for method in (client.get, client.post, client.put, client.patch, client.delete):
                with transaction.atomic():
                    response = method(url)
                    transaction.set_rollback(True)
                to_sign_in = response.get("Location", "").startswith(f"{reverse(settings.LOGIN_URL)}?next=")
                got_in = response.status_code not in (401, 403, 404) and not to_sign_in
                if response.status_code != 405 and got_in != (role in allowed):
                    wrong.append(f"{role}: {method.__name__} {name} gave {response.status_code}")
    assert wrong == []
