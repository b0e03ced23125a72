from django import forms

from readsense_site.people.accounts import AccountAdapter
from readsense_site.people.models import NAME_CHARACTERS
from readsense_site.people.roles import ROLES


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=[(role, f"{role.title()}: {meaning}") for role, meaning in ROLES.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


class InvitationForm(RolesForm):
    name = forms.CharField(label="Full name", max_length=NAME_CHARACTERS)
    email = forms.EmailField(max_length=254)
    field_order = ["name", "email"]

    def clean_email(self) -> str:
        return AccountAdapter().clean_email(self.cleaned_data["email"].lower())
