from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError

from readsense_site.courses.models import TITLE_CHARACTERS, Course, Page, Topic
from readsense_site.courses.pages import shown_topics

DEFAULT_PORTS = {"http": 80, "https": 443}


class NewCourseForm(forms.ModelForm):
    class Meta:
        model = Course
        fields = ["title"]
        labels = {"title": "Course title"}
        help_texts = {"title": "Students see it when they join. You can change it later."}
        widgets = {"title": forms.TextInput({"autofocus": True})}


class CourseForm(forms.ModelForm):
    class Meta:
        model = Course
        fields = ["title", "allows_anonymous", "offers_gaze"]
        labels = {
            "allows_anonymous": "On your own pages, let people take part under a number, without signing in",
            "offers_gaze": "Offer webcam gaze to students who want it",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.CAMERA_ALLOWED:
            del self.fields["offers_gaze"]


class SiteForm(forms.Form):
    origin = forms.CharField(
        label="Address of the site, or of any page on it",
        max_length=2000,
        widget=forms.TextInput(attrs={"placeholder": "https://moodle.example.edu", "inputmode": "url"}),
    )

    def clean_origin(self) -> str:
        """The address as a browser spells it in an Origin header."""
        try:
            address = forms.URLField(assume_scheme="https").clean(self.cleaned_data["origin"])
            url = urlsplit(address)
            host = (url.hostname or "").encode("idna").decode()
            port = "" if url.port in (None, DEFAULT_PORTS[url.scheme]) else f":{url.port}"
        except (ValidationError, KeyError, ValueError):
            raise ValidationError("Enter a web address, such as https://moodle.example.edu.") from None
        return f"{url.scheme}://{f'[{host}]' if ':' in host else host}{port}"


class PageForm(forms.ModelForm):
    class Meta:
        model = Page
        fields = ["title"]


class TopicChoice(forms.ModelChoiceField):
    def __init__(self, label: str, empty_label: str) -> None:
        super().__init__(None, label=label, empty_label=empty_label, required=False)


class TopicForm(forms.Form):
    name = forms.CharField(
        max_length=TITLE_CHARACTERS, required=False, help_text="Leave empty to use its heading."
    )
    x = forms.FloatField(min_value=-1, max_value=1, required=False)
    y = forms.FloatField(min_value=-1, max_value=1, required=False)
    z = forms.FloatField(min_value=-1, max_value=1, required=False)
    merge_into = TopicChoice("Merge into", "Keep it as a topic of its own")

    def __init__(self, data: Any, topic: Topic) -> None:
        centre = dict(zip("xyz", topic.staff_centre or (), strict=False))
        super().__init__(data, initial={"name": topic.name, **centre})
        self.fields["name"].widget.attrs["placeholder"] = str(topic)
        others = shown_topics(topic.course).exclude(pk=topic.pk).select_related("heading")
        self.fields["merge_into"].queryset = others  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        centre = [self.cleaned_data.get(axis) for axis in "xyz"]
        if centre == [None] * 3:
            return {**self.cleaned_data, "centre": None}
        if None in centre or max(abs(value or 0) for value in centre) < 0.01:
            raise ValidationError("Give all of x, y and z, not all zero; or leave all three empty.")
        return {**self.cleaned_data, "centre": centre}


class RetagForm(forms.Form):
    blocks = forms.TypedMultipleChoiceField(
        coerce=int, error_messages={"required": "Tick at least one passage."}
    )
    topic = TopicChoice("Move the ticked passages to", "No topic")
    new_topic = forms.CharField(label="Or to a new topic named", max_length=TITLE_CHARACTERS, required=False)

    def __init__(self, data: Any, page: Page) -> None:
        super().__init__(data)
        self.fields["blocks"].choices = page.blocks.values_list("pk", "pk")  # type: ignore[attr-defined]
        topics = shown_topics(page.course).select_related("heading")
        self.fields["topic"].queryset = topics  # type: ignore[attr-defined]
