"""The ASGI application: pages over HTTP, and the snippet's socket."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readsense_site.settings")
pages = get_asgi_application()

from readsense_site.server.gate import check_sender  # noqa: E402 (needs the apps loaded)
from readsense_site.tracking.turns import TakeTurns  # noqa: E402
from readsense_site.tracking.urls import socket_urlpatterns  # noqa: E402
from readsense_site.web.limits import LimitBody  # noqa: E402

application = ProtocolTypeRouter(
    {"http": LimitBody(TakeTurns(pages), check_sender), "websocket": URLRouter(socket_urlpatterns)}
)
