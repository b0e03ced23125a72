from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from readsense_site.courses.models import TITLE_CHARACTERS, Block, Course, Page
from readsense_site.people.models import new_code
from readsense_site.web import storage


class Reading(models.Model):
    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="reading")
    html = models.TextField(help_text="Of the latest version: safe to show, with each block marked")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.page)

    @property
    def share_link(self) -> str:
        """Also lets a newcomer join, for as long as the course's join link does."""
        return settings.SITE_URL + reverse("readings:enter", args=[self.pk, self.page.course.join_code])

    @staticmethod
    def url_of(block: Block) -> str:
        """The reader, opened at a block of a hosted page."""
        return f"{reverse('readings:read', args=[block.page.course_id, block.page_id])}#{block.author_id}"


class Source(models.Model):
    """A folder with a file as it was given and the pictures made from it. Copies of a course share it."""

    folder = models.CharField(max_length=20, default=new_code, db_index=True)
    file_name = models.CharField(max_length=255)

    class Meta:
        abstract = True

    @property
    def directory(self) -> str:
        """In the site's file storage."""
        return f"readings/{self.folder}"

    @property
    def original(self) -> str:
        return f"{self.directory}/original"

    def delete_folder_if_unused(self) -> None:
        if not Version.objects.filter(folder=self.folder).exists():
            # The original goes first, so that a backup which finds it knows that the folder was whole.
            for name in (self.original, *storage.names_in(self.directory)):
                default_storage.delete(name)
            with suppress(OSError):  # A job is still adding pictures, and will clear them up itself
                default_storage.delete(self.directory)


class Version(Source):
    """A reading as it stood from `published_at` until the next version."""

    reading = models.ForeignKey(Reading, models.CASCADE, related_name="versions")
    number = models.IntegerField(help_text="From 1")
    published_at = models.DateTimeField(default=timezone.now)
    block_ids = models.JSONField(help_text="In reading order")
    words = models.IntegerField()
    sheets = models.IntegerField(help_text="Pages of a PDF, or 0")
    notes = models.JSONField(default=list, help_text="What staff should know about the conversion")

    class Meta:
        ordering = ["number"]
        get_latest_by = "number"
        constraints = [models.UniqueConstraint(fields=["reading", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    def blocks(self) -> list[Block]:
        stored = Block.objects.filter(page=self.reading_id).in_bulk()
        return [stored[pk] for pk in self.block_ids]


class Upload(Source):
    """A file that waits to become a version, or that could not."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="reading_uploads")
    reading = models.ForeignKey(Reading, models.CASCADE, null=True, related_name="uploads")
    title = models.CharField(max_length=TITLE_CHARACTERS, blank=True)
    percent = models.IntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title or self.file_name

    @property
    def heading(self) -> str:
        return f"{self} could not be added" if self.error else f"Converting {self}"

    @property
    def share(self) -> float:
        return self.percent / 100

    @property
    def failure(self) -> str:
        is_revision = self.error and self.reading_id
        return f"{self.error} Students still see the version before." if is_revision else self.error


@receiver(post_delete, sender=Version)
@receiver(post_delete, sender=Upload)
def delete_unused_folder(instance: Source, **_: Any) -> None:
    transaction.on_commit(instance.delete_folder_if_unused, robust=True)
