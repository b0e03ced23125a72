from django import forms

from analytics.errors import InputError
from readsense_site.lab.models.studies import CODE_CHARACTERS
from readsense_site.profiles.tables import read_links
from readsense_site.rosters.identities import MAX_ID_CHARACTERS

Rows = list[tuple[str, list[str]]]


class OneLinkForm(forms.Form):
    code = forms.CharField(
        label="Participant code", max_length=CODE_CHARACTERS, widget=forms.TextInput({"list": "codes"})
    )
    student = forms.CharField(label="Student number, login or address", max_length=MAX_ID_CHARACTERS)

    def rows(self) -> Rows:
        return [(self.cleaned_data["code"], [self.cleaned_data["student"]])]


class TableForm(forms.Form):
    table = forms.FileField(
        label="Table of links",
        help_text="CSV or Excel, with the columns “Participant” and “Student ID”, “Username” or “Email”.",
    )

    def clean_table(self) -> Rows:
        try:
            return read_links(self.cleaned_data["table"].read())
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def rows(self) -> Rows:
        return self.cleaned_data["table"]
