from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from analytics.errors import InputError
from readsense_site.lti import platforms
from readsense_site.lti.fetching import origin_of
from readsense_site.lti.models import Platform, RegistrationLink

ENDPOINTS = ["issuer", "auth_url", "token_url", "keyset_url"]
NAME_HELP = "Instructors see it, such as “University Moodle”."


def with_scheme(address: str) -> str:
    return (address if "://" in address else f"https://{address}").rstrip("/")


def checked_origin(address: str) -> str:
    try:
        return origin_of(with_scheme(address))
    except InputError as error:
        raise ValidationError(str(error)) from None


class RegistrationLinkForm(forms.ModelForm):
    class Meta:
        model = RegistrationLink
        fields = ["name", "origin"]
        labels = {"origin": "Address of the LMS"}
        help_texts = {"name": NAME_HELP, "origin": "Such as https://moodle.example.edu."}

    def clean_origin(self) -> str:
        return checked_origin(self.cleaned_data["origin"])


class PlatformForm(forms.ModelForm):
    kind = forms.ChoiceField(
        label="LMS",
        choices={"moodle": "Moodle", "canvas": "Canvas, hosted by Instructure", "other": "Another"},
    )
    addresses = forms.CharField(
        label="Address of the LMS",
        max_length=1000,
        help_text="Where people open it. If it has several, put spaces between them.",
    )
    deployment_ids = forms.CharField(
        label="Deployment ID",
        required=False,
        max_length=255,
        help_text="If you lack it, open ReadSense once from a course, and then allow the deployment here.",
    )
    field_order = ["kind", "name", "addresses", "client_id", "deployment_ids"]

    class Meta:
        model = Platform
        fields = ["name", "client_id", "has_locked_numbers", *ENDPOINTS, "audience"]
        field_classes = dict.fromkeys(ENDPOINTS, forms.CharField)
        labels = {
            "client_id": "Client ID",
            "has_locked_numbers": "Students cannot change their own student number",
            "issuer": "Issuer, or platform ID",
            "auth_url": "Authentication request URL",
            "token_url": "Access token URL",
            "keyset_url": "Public keyset URL",
            "audience": "Audience of token requests",
        }
        help_texts = {
            "name": NAME_HELP,
            "has_locked_numbers": "The number alone then finds them on a roster. In Moodle, first lock the "
            "field ID number, under Plugins, Authentication.",
            "audience": "Only if the LMS names one.",
        }

    def __init__(self, data: Any, instance: Platform | None = None) -> None:
        initial = {"addresses": " ".join(instance.origins)} if instance else None
        super().__init__(data, instance=instance, initial=initial)
        for name in ENDPOINTS:
            self.fields[name].required = instance is not None
        if instance:  # People are known by the issuer
            del self.fields["kind"], self.fields["deployment_ids"]
            self.fields["issuer"].disabled = True
        else:
            del self.fields["has_locked_numbers"]

    def endpoints(self) -> list[forms.BoundField]:
        return [self[name] for name in [*ENDPOINTS, "audience"]]

    def essentials(self) -> list[forms.BoundField]:
        return [field for field in self if field not in self.endpoints()]

    def clean_addresses(self) -> list[str]:
        addresses = self.cleaned_data["addresses"].split()
        self.instance.origins = list(dict.fromkeys(map(checked_origin, addresses)))
        return list(map(with_scheme, addresses))

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        self.instance.has_locked_numbers |= values.get("kind") == "canvas"
        usual = platforms.usual_endpoints(values.get("kind", ""), values["addresses"][0])
        for name in ENDPOINTS:
            values[name] = values[name] or usual.get(name)
            if not values[name]:
                self.add_error(name, "This is needed for an LMS other than Moodle and hosted Canvas.")
        if self.errors:
            return values
        others = Platform.objects.filter(issuer=values["issuer"], client_id=values["client_id"])
        if other := others.exclude(pk=self.instance.pk).first():
            raise ValidationError(f"“{other}” already has this issuer and client ID.")
        try:
            platforms.check_endpoints(
                Platform(pk=self.instance.pk, **{name: values[name] for name in ENDPOINTS})
            )
        except InputError as error:
            raise ValidationError(str(error)) from None
        return values
