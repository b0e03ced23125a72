"""What the settings pages of a course and of a study both do."""

from collections.abc import Callable
from typing import TypeVar

from django.contrib import messages
from django.http import HttpRequest

Place = TypeVar("Place")


def delete_if_confirmed(request: HttpRequest, place: Place, delete: Callable[[Place], None]) -> bool:
    """For the form in people/delete_place.html."""
    if request.POST.get("title", "").split() != str(place).split():
        messages.error(request, f"Nothing was deleted. To delete it, type its title exactly: {place}")
        return False
    delete(place)
    messages.success(request, f"{place} and all its data are deleted.")
    return True


def say_removed(request: HttpRequest, member: object, place: object, was_colleague: bool = True) -> None:
    cancelled = " Open invitations are cancelled, since they have seen them." if was_colleague else ""
    messages.success(request, f"{member} is no longer in {place}.{cancelled}")
