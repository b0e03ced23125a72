from django import forms
from django.http import HttpRequest

from readsense_site.people.models import NAME_CHARACTERS, User


class NameForm(forms.Form):
    """The field that we add to allauth's sign-up form."""

    name = forms.CharField(
        label="Full name",
        max_length=NAME_CHARACTERS,
        widget=forms.TextInput(attrs={"autocomplete": "name"}),
    )
    field_order = ["name"]

    def signup(self, request: HttpRequest, user: User) -> None:
        """Required by allauth. `AccountAdapter.save_user` has already stored the name."""
