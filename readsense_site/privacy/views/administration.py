from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from readsense_site.people.accounts import SignedInRequest, administrators_only
from readsense_site.people.models import Person
from readsense_site.privacy.erasure import erase
from readsense_site.privacy.export import archive
from readsense_site.privacy.subjects import Subject
from readsense_site.privacy.views.pages import NOT_CONFIRMED, is_confirmed, overview


@administrators_only
def person(request: SignedInRequest, person_id: int) -> HttpResponseBase:
    subject = Subject(get_object_or_404(Person, pk=person_id), by_administrator=True)
    if subject.person == request.user.person:
        return redirect("privacy:own")
    if "download" in request.POST:
        return archive.download(subject)
    if request.method == "POST" and is_confirmed(request):
        erase(person_id, request.user.person)
        messages.success(
            request, "The person is erased. Search again, in case another class list has them too."
        )
        return redirect("operations:people")
    error = NOT_CONFIRMED if request.method == "POST" else ""
    return render(request, "privacy/person.html", overview(request, subject) | {"error": error})
