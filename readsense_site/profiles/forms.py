from django import forms

from readsense_site.lab.models.studies import CODE_CHARACTERS
from readsense_site.rosters.identities import MAX_ID_CHARACTERS


class OneLinkForm(forms.Form):
    code = forms.CharField(
        label="Participant code", max_length=CODE_CHARACTERS, widget=forms.TextInput({"list": "codes"})
    )
    student = forms.CharField(
        label="Student number, login or address",
        max_length=MAX_ID_CHARACTERS,
        help_text="As the course's roster has it, or else the address that they signed up with.",
    )

    def rows(self) -> list[tuple[str, list[str]]]:
        return [(self.cleaned_data["code"], [self.cleaned_data["student"]])]
