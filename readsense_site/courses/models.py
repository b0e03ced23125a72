import math
import re

from django.conf import settings
from django.db import models

from analytics.visit import Block as SeenBlock
from analytics.visit import BlockKind
from readsense_site.people.models import Invitation, Person, new_code, new_secret

TITLE_CHARACTERS = 200


class Course(models.Model):
    title = models.CharField(max_length=TITLE_CHARACTERS)
    key = models.CharField(
        max_length=20, unique=True, default=new_code, help_text="Public; in the script tag"
    )
    join_code = models.CharField(max_length=20, unique=True, default=new_code)
    signing_secret = models.CharField(max_length=50, default=new_secret)
    allows_anonymous = models.BooleanField(default=False)
    offers_gaze = models.BooleanField(default=False)
    removals = models.BigIntegerField(db_default=0, default=0, help_text="Counts them; see removals.py")

    class Meta:
        ordering = ["title", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def uses_camera(self) -> bool:
        """The site's setting wins over the instructor's."""
        return self.offers_gaze and settings.CAMERA_ALLOWED


class Site(models.Model):
    """A site that may send data for a course."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="sites")
    origin = models.CharField(max_length=255)
    tag_seen_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["origin"]
        constraints = [models.UniqueConstraint(fields=["course", "origin"], name="site_listed_once")]

    def __str__(self) -> str:
        return self.origin


class Section(models.Model):
    """A part of the class, such as a tutorial group."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="sections")
    name = models.CharField(max_length=TITLE_CHARACTERS)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="one_section_per_name")]

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    STUDENT = "student"
    ANONYMOUS = "anonymous"
    STAFF = "staff"
    DELETED = "deleted"  # Their course was, and a job is on its way; see deleting.py


class PresentEnrolments(models.Manager["Enrolment"]):
    def get_queryset(self) -> models.QuerySet["Enrolment"]:
        return super().get_queryset().exclude(role=Role.DELETED)


class Enrolment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    person = models.ForeignKey(Person, models.CASCADE, related_name="enrolments")
    role = models.CharField(max_length=10, choices=Role)
    sections = models.ManyToManyField(Section, related_name="students")
    viewed_section = models.ForeignKey(
        Section,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="What this member of staff filters by",
    )
    # The latest entries of the consent log, or null before any. Only consent.record_choice changes them.
    shares_activity = models.BooleanField(null=True)
    shares_gaze = models.BooleanField(null=True)

    objects = PresentEnrolments()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "person"], name="enrolled_once")]

    def __str__(self) -> str:
        return str(self.person)

    @property
    def is_staff(self) -> bool:
        return self.role == Role.STAFF

    @property
    def is_shut_out(self) -> bool:
        """An anonymous reader of a course that no longer takes them. They can still withdraw or erase."""
        return self.role == Role.ANONYMOUS and not self.course.allows_anonymous


class Purpose(models.TextChoices):
    ACTIVITY = "activity", "Reading activity"
    GAZE = "gaze", "Webcam gaze"


# Chosen for each link to a lab study, where a Purpose is chosen once for the whole course.
LAB_RESULTS = "lab"


class Consent(models.Model):
    """An append-only log of choices."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="consents")
    purpose = models.CharField(max_length=10, choices=[*Purpose.choices, (LAB_RESULTS, "Lab results")])
    subject = models.TextField(blank=True, help_text="For lab results, the one link that the choice covers")
    granted = models.BooleanField()
    notice_version = models.IntegerField()
    chosen_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_purpose_display()}: {'agreed' if self.granted else 'declined'}"


class StaffInvitation(Invitation):
    course = models.ForeignKey(Course, models.CASCADE, related_name="invitations")

    def __str__(self) -> str:
        return f"Invitation to {self.course}"


class Page(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="pages")
    origin = models.CharField(max_length=255, blank=True, help_text="Empty for a reading that we host")
    path = models.CharField(max_length=300)
    title = models.CharField(max_length=TITLE_CHARACTERS, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["course", "origin", "path"], name="one_page_per_address")
        ]

    def __str__(self) -> str:
        return self.title or self.path

    @property
    def is_hosted(self) -> bool:
        return not self.origin

    @property
    def link(self) -> str:
        """The path comes from students' browsers, so it must not be able to change the host."""
        return f"{self.origin}/{self.path.lstrip('/')}" if self.has_plain_address else f"{self.origin}/"

    @property
    def has_plain_address(self) -> bool:
        """False for a page named by its tag, by a route, or by a query that we know only as a hash."""
        return self.path.startswith("/") and not re.search(r"#|~[0-9a-z]+$", self.path)

    def written_block_ids(self) -> list[int]:
        """In order, as the page stands for staff. Empty for a page on another site that has no snapshot."""
        accepted = self.snapshots.filter(is_accepted=True).values_list("block_ids", flat=True)
        return [pk for _, pk in accepted.first() or []]


class Topic(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="topics")
    name = models.CharField(max_length=TITLE_CHARACTERS, blank=True, help_text="Given by staff or by mark-up")
    markup_name = models.CharField(max_length=100, blank=True, help_text="Its data-readsense-topic")
    heading = models.ForeignKey("Block", models.SET_NULL, null=True, related_name="+")
    plain_name = models.TextField(help_text="Stands in while the heading's text is unknown")
    centre = models.JSONField(null=True, help_text="x, y, z of its sphere")
    radius = models.FloatField(null=True)
    staff_centre = models.JSONField(
        null=True, help_text="Where staff put it, in place of the computed centre"
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name or (self.heading and self.heading.text[:TITLE_CHARACTERS]) or self.plain_name

    @property
    def direction(self) -> list[float]:
        """The unit vector toward its sphere, or nothing before it is placed."""
        return [value / math.hypot(*self.centre) for value in self.centre] if self.centre else []


class Block(models.Model):
    """A paragraph, heading, list item, figure, table or code listing. It outlives edits to its page."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="blocks")
    author_id = models.CharField(max_length=100, blank=True)
    text_hash = models.IntegerField()
    repeat = models.IntegerField()
    kind = models.IntegerField(help_text="An analytics.visit.BlockKind")
    level = models.IntegerField()
    words = models.IntegerField()
    text = models.TextField(blank=True, help_text="From a snapshot; students' browsers send none")
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="blocks")
    edited_into_id = models.BigIntegerField(null=True, help_text="The block that now stands for it")

    def __str__(self) -> str:
        return self.text

    @property
    def kind_name(self) -> str:
        return BlockKind(self.kind).name.lower().replace("_", " ")

    def as_seen(self) -> SeenBlock:
        return SeenBlock(
            self.author_id, self.text_hash, self.repeat, BlockKind(self.kind), self.level, self.words
        )


class Snapshot(models.Model):
    """A page as it looked to course staff. It is a draft until they accept its preview."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="snapshots")
    is_accepted = models.BooleanField(default=False)
    title = models.CharField(max_length=TITLE_CHARACTERS, blank=True)
    width_px = models.IntegerField(null=True, help_text="Null if the page suits any width")
    blocks = models.JSONField(help_text="As the snippet described them")
    block_ids = models.JSONField(
        default=list, help_text="[key in the document, block id] in order, once accepted"
    )
    taken_at = models.DateTimeField(auto_now_add=True)
    document = models.TextField(help_text="Sanitised HTML")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["page", "is_accepted"], name="one_snapshot_and_one_draft")
        ]

    def __str__(self) -> str:
        return f"Snapshot of {self.page}"
