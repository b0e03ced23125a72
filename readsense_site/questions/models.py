from django.db import models
from django.utils import timezone

from readsense_site.courses.models import Block, Enrolment, Page


class Question(models.Model):
    """Multiple choice, about one block of a page."""

    page = models.ForeignKey(Page, models.CASCADE, related_name="questions")
    block = models.ForeignKey(Block, models.CASCADE, related_name="questions")
    quote = models.TextField(blank=True, help_text="The block's text, by which it is found after an edit")
    text = models.TextField()
    choices = models.JSONField(help_text="Distinct texts")
    right_choice = models.IntegerField(help_text="An index into the choices")
    explanation = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class Understanding(models.IntegerChoices):
    """The five steps of the understanding paper."""

    GAVE_UP = 1, "I gave up"
    ALMOST_NOTHING = 2, "I understood almost nothing"
    PART = 3, "I understood part of it"
    MOST = 4, "I understood it, but some parts were unclear"
    EVERYTHING = 5, "I understood everything"


class Rating(models.Model):
    """How well a student felt that they understood a page, before seeing its questions."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="ratings", db_index=False)
    page = models.ForeignKey(Page, models.CASCADE, related_name="ratings")
    step = models.IntegerField(choices=Understanding)
    rated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "page"], name="one_rating_per_reader")]

    def __str__(self) -> str:
        return self.get_step_display()


class Answer(models.Model):
    """The first answer stands, since the right one is shown after it."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="answers", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="answers")
    block = models.ForeignKey(
        Block, models.CASCADE, related_name="+", help_text="The question's, at the time"
    )
    choice = models.IntegerField()
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["enrolment", "question"], name="one_answer_per_reader")
        ]

    def __str__(self) -> str:
        return self.question.choices[self.choice]

    @property
    def is_right(self) -> bool:
        """Not stored, so that correcting a question marks its answers again."""
        return self.choice == self.question.right_choice
