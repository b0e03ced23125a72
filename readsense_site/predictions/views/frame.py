"""What every page of models shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from analytics.errors import InputError
from readsense_site.people.accounts import SignedInRequest
from readsense_site.predictions.access import own_place
from readsense_site.predictions.places import INFERENCE_OFF, Place

View = Callable[..., HttpResponseBase]


def frame(place: Place) -> dict[str, Any]:
    """For predictions/base.html, which sits under a study's tabs or a course's."""
    base = "lab/base.html" if place.sort == "study" else "courses/base.html"
    return {"place": place, "base": base, **place.fields}


def in_place(view: View) -> View:
    """The view gets the place in place of its id. An `InputError` is shown on the list of models."""

    @wraps(view)
    def checked(
        request: SignedInRequest, study_id: int | None = None, course_id: int = 0, **ids: Any
    ) -> HttpResponseBase:
        place = own_place(request.user, study_id, course_id)
        if place.is_off:
            return render(request, "predictions/off.html", frame(place) | {"reason": INFERENCE_OFF})
        try:
            return view(request, place, **ids)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(place.url("list"))

    return checked
