from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from readsense_site.readings.uploads import submit
from tests.site.permissions.roles import EVERYONE, MEMBERS, STAFF
from tests.world import publish_reading

ALLOWED = {
    "readings:enter": EVERYONE,
    "readings:read": MEMBERS,
    "readings:picture": MEMBERS,
    "readings:list": STAFF,
    "readings:edit": STAFF,
    "readings:original": STAFF,
    "readings:delete": STAFF,
    "readings:dismiss": STAFF,
}


def arguments(world):
    page = publish_reading(world.course)
    version = page.reading.versions.get()
    default_storage.save(f"{version.directory}/page-1.webp", ContentFile(b""))
    return {
        "course_id": world.course.pk,
        "page_id": page.pk,
        "code": world.course.join_code,
        "folder": version.folder,
        "name": "page-1",
        "number": 1,
        "upload_id": submit(world.course, ContentFile(b"Text", "notes.txt")).pk,
    }
