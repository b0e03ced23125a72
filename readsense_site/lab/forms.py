from django import forms

from readsense_site.lab.models import Study
from readsense_site.lab.models.studies import CODE_CHARACTERS


class StudyForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = ["title"]
        labels = {"title": "Study title"}


class CodeForm(forms.Form):
    code = forms.CharField(label="Participant code", max_length=CODE_CHARACTERS)


class RenameForm(CodeForm):
    merge = forms.BooleanField(
        label="If another participant has this code, merge the two",
        required=False,
        help_text="Recordings, labels and answers pass to the other. A link to a student does not.",
    )
