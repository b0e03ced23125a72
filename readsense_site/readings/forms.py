from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile

from analytics.documents import limits
from readsense_site.courses.models import TITLE_CHARACTERS

MAX_FILE_BYTES = 100 * 2**20
TOO_LARGE = f"The file is larger than {MAX_FILE_BYTES >> 20} MB. Send it in parts."
PASTED_NAME = "Pasted text.txt"


class SourceForm(forms.Form):
    """A file or text. Either way, `cleaned_data["file"]` is a file."""

    file = forms.FileField(
        required=False,
        help_text=f"PDF, Word (.docx), Markdown, HTML or text. Up to {MAX_FILE_BYTES >> 20} MB.",
        widget=forms.FileInput({"accept": ",".join(limits.ENDINGS), "data-max-bytes": MAX_FILE_BYTES}),
    )
    text = forms.CharField(
        label="Or paste text",
        required=False,
        strip=False,
        help_text="Markdown works: start a line with # for a heading, or with - for a list item.",
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
    )
    text_name = PASTED_NAME

    def clean(self) -> dict[str, Any]:
        file, text = self.cleaned_data.get("file"), self.cleaned_data.get("text", "")
        has_text = bool(text.strip()) and text.splitlines() != self.initial.get("text", "").splitlines()
        if self.errors:
            return self.cleaned_data
        if file and has_text:
            raise ValidationError("Give either a file or text, not both.")
        if not file and not has_text:
            raise ValidationError(
                "Choose a file, or change the text." if self.initial else "Choose a file or paste text."
            )
        if file and file.size > MAX_FILE_BYTES:
            raise ValidationError({"file": TOO_LARGE})
        return {**self.cleaned_data, "file": file or ContentFile(text.encode(), self.text_name)}


class NewReadingForm(SourceForm):
    title = forms.CharField(
        max_length=TITLE_CHARACTERS,
        required=False,
        help_text="If left empty: the first heading, or the file's name.",
    )


class RevisionForm(SourceForm):
    def __init__(self, data: Any, files: Any, file_name: str, text: str | None) -> None:
        """`text` is the present version's, if it was made from text."""
        super().__init__(data, files, initial={"text": text} if text else None)
        self.fields["file"].label = "Replace it with a file"
        if text:
            self.text_name = file_name
            self.fields["text"].label = "Or edit the text"
            self.fields["text"].widget.attrs["rows"] = 16
