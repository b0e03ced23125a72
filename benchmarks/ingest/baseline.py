"""The peer: a consumer as Channels' tutorial would have it, with JSON on the wire and a row per sample.

It checks nothing, inserts in bulk, and has the same server and database settings as ours.
"""

import socket
import sys
from typing import Any

import django
import uvicorn
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.db import connection, models

from readsense_site.settings import DATA_DIR, SQLITE_OPTIONS

database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "baseline.sqlite3"}
settings.configure(DATABASES={"default": {**database, "OPTIONS": SQLITE_OPTIONS}})
django.setup()


class Sample(models.Model):
    visit = models.CharField(max_length=32, db_index=True)
    data = models.JSONField()

    class Meta:
        app_label = "baseline"

    def __str__(self) -> str:
        return str(self.data)


class Consumer(AsyncJsonWebsocketConsumer):
    async def receive_json(self, content: dict[str, Any], **_: Any) -> None:
        if "visit" in content:
            self.visit = content["visit"]
            await self.send_json({"ready": True})
            return
        rows = [Sample(visit=self.visit, data=sample) for sample in content["samples"]]
        await database_sync_to_async(Sample._default_manager.bulk_create)(rows)
        await self.send_json({"ack": content["seq"]})


if __name__ == "__main__":
    with connection.schema_editor() as editor:
        editor.create_model(Sample)
    config = uvicorn.Config(
        Consumer.as_asgi(),
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        lifespan="off",
        log_config=None,
    )
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
