from typing import Any

from django import forms
from django.db import transaction
from django.utils.text import Truncator

from readsense_site.courses import changes
from readsense_site.courses.models import Block
from readsense_site.questions.models import Question

MAX_CHOICES = 6
MAX_QUESTIONS_PER_PAGE = 100


def text_area(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "dir": "auto"})


class QuestionForm(forms.Form):
    block = forms.TypedChoiceField(label="Paragraph that holds the answer", coerce=int)
    text = forms.CharField(label="Question", max_length=2000, widget=text_area(2))
    right = forms.IntegerField(error_messages={"required": "Mark the right choice."})
    explanation = forms.CharField(
        label="Explanation (optional)",
        help_text="Students see it once they have answered.",
        max_length=2000,
        required=False,
        widget=text_area(2),
    )

    def __init__(self, data: Any, question: Question, blocks: list[Block]) -> None:
        initial = {
            "block": question.block_id,
            "text": question.text,
            "right": question.right_choice,
            "explanation": question.explanation,
            **{f"choice_{slot}": text for slot, text in enumerate(question.choices or [])},
        }
        super().__init__(data, initial=initial)
        self.question, self.blocks = question, {block.pk: block for block in blocks}
        labels = [(block.pk, f"{number}. {summary(block)}") for number, block in enumerate(blocks, 1)]
        self.fields["block"].choices = [("", "Choose one"), *labels]  # type: ignore[attr-defined]
        for slot in range(MAX_CHOICES):
            widget = forms.TextInput({"aria-label": f"Choice {slot + 1}", "dir": "auto"})
            self.fields[f"choice_{slot}"] = forms.CharField(max_length=500, required=False, widget=widget)

    def slots(self) -> list[tuple[forms.BoundField, bool]]:
        """Each choice's field, and whether it is marked as right."""
        return [
            (self[f"choice_{slot}"], str(self["right"].value()) == str(slot)) for slot in range(MAX_CHOICES)
        ]

    @transaction.atomic
    def save(self) -> bool:
        """Whether the form was valid. The lock keeps answers out between the check and the save."""
        Question.objects.select_for_update().filter(pk=self.question.pk or 0).first()
        if self.is_valid():
            self.question.save()
            changes.outcomes_changed(self.question.page_id)
        return self.is_valid()

    def clean(self) -> None:
        if self.errors:
            return
        data, question = self.cleaned_data, self.question
        filled = {slot: text for slot in range(MAX_CHOICES) if (text := data[f"choice_{slot}"])}
        choices = list(filled.values())
        if len(choices) < 2:
            raise forms.ValidationError("Give at least two choices.")
        if len(set(choices)) < len(choices):
            raise forms.ValidationError("Two choices are the same.")
        if data["right"] not in filled:
            raise forms.ValidationError("The choice that is marked as right is empty.")
        if question.pk and question.answers.exists() and not keeps_places(question.choices, filled):
            raise forms.ValidationError(
                "Students have answered, so choices can be reworded or added, but not removed or moved."
            )
        if not question.pk and question.page.questions.count() >= MAX_QUESTIONS_PER_PAGE:
            raise forms.ValidationError(f"A page can have at most {MAX_QUESTIONS_PER_PAGE} questions.")
        question.block = self.blocks[data["block"]]
        question.quote, question.text, question.explanation = (
            question.block.text,
            data["text"],
            data["explanation"],
        )
        question.choices, question.right_choice = choices, list(filled).index(data["right"])


def keeps_places(before: list[str], after: dict[int, str]) -> bool:
    return all(
        slot in after and (after[slot] == text or after[slot] not in before)
        for slot, text in enumerate(before)
    )


def summary(block: Block) -> str:
    return Truncator(block.text[:100]).chars(90) or block.kind_name.capitalize()
