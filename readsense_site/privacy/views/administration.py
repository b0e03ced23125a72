from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from readsense_site.people.accounts import SignedInRequest, administrators_only
from readsense_site.people.models import Identity, Person
from readsense_site.privacy.erasure import erase
from readsense_site.privacy.export import archive
from readsense_site.privacy.subjects import Subject
from readsense_site.privacy.views.pages import NOT_CONFIRMED, is_confirmed, overview
from readsense_site.rosters.identities import comparable
from readsense_site.rosters.models import Entry

PEOPLE_PER_PAGE = 30
MAX_SEARCH_WORDS = 10


def people_matching(search: str) -> QuerySet[Person]:
    """One student may be several persons: one for each class list, until they connect an account."""
    named = Q(*(Q(name__icontains=word) for word in search.replace(",", " ").split()[:MAX_SEARCH_WORDS]))
    listed = Entry.objects.filter(named | Q(address__icontains=search)).values("enrolment__person")
    known = Identity.objects.filter(subject__in=[search, comparable(search)]).values("person")
    matches = named | Q(user__email__icontains=search) | Q(pk__in=listed) | Q(pk__in=known)
    number = search.casefold().removeprefix("reader ")  # As staff see someone with no name
    if number.isdecimal() and len(number) < 18:
        matches |= Q(pk=int(number), name="")
    return Person.objects.filter(matches).order_by("name", "pk")


@administrators_only
def find(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("search", "").strip()
    people = people_matching(search) if search else Person.objects.none()
    people = people.select_related("user").prefetch_related("enrolments__course", "enrolments__roster_entry")
    page = Paginator(people, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "privacy/find.html", {"search": search, "listing": {"page": page}})


@administrators_only
def person(request: SignedInRequest, person_id: int) -> HttpResponseBase:
    subject = Subject(get_object_or_404(Person, pk=person_id), by_administrator=True)
    if subject.person == request.user.person:
        return redirect("privacy:own")
    if "download" in request.GET:
        return archive.download(request, subject)
    if request.method == "POST" and is_confirmed(request):
        erase(person_id, request.user.person)
        messages.success(
            request, "The person is erased. Search again, in case another class list has them too."
        )
        return redirect("privacy:find")
    error = NOT_CONFIRMED if request.method == "POST" else ""
    return render(request, "privacy/person.html", overview(request, subject) | {"error": error})
