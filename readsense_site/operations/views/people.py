from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analytics.errors import InputError
from readsense_site.operations import accounts
from readsense_site.operations.forms import InvitationForm, RolesForm
from readsense_site.people.accounts import SignedInRequest, administrators_only
from readsense_site.people.models import Person, User
from readsense_site.people.roles import roles_of
from readsense_site.web.listing import Listing

PER_PAGE = 50
GROUPS = {
    "accounts": ("Accounts", Q(user__email__isnull=False)),
    "roles": (
        "With a role",
        Q(user__is_instructor=True) | Q(user__is_researcher=True) | Q(user__is_administrator=True),
    ),
    "everyone": ("Everyone", Q()),
}


@administrators_only
def everyone(request: SignedInRequest) -> HttpResponse:
    search, group = request.GET.get("search", "").strip(), request.GET.get("group", "")
    group = group if group in GROUPS else "everyone" if search else "accounts"
    people = accounts.everyone().filter(GROUPS[group][1])
    ids = accounts.matching(people, search) if search else people.values_list("pk", flat=True)
    page = Paginator(ids, PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "listing": Listing(page, search, ""),
        "people": accounts.everyone().filter(pk__in=list(page)).select_related("user"),
        "group": group,
        "groups": {key: label for key, (label, _) in GROUPS.items()},
    }
    return render(request, "operations/people.html", context)


@administrators_only
def invite(request: SignedInRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if not form.is_valid():
        return render(request, "operations/invite.html", {"form": form})
    if existing := User.objects.filter(email=form.cleaned_data["email"]).first():
        messages.warning(request, "That address has an account already. You can change its roles here.")
        return redirect("operations:person", existing.person_id)
    return with_link(request, accounts.invite(**form.cleaned_data, by=request.user))


@administrators_only
def person(request: SignedInRequest, person_id: int) -> HttpResponse:
    shown = get_object_or_404(Person.objects.select_related("user"), pk=person_id)
    user = getattr(shown, "user", None)
    if request.method != "POST":
        form = RolesForm(initial={"roles": roles_of(user) if user else []})
        # The courses and ids tell namesakes apart, before anyone is erased.
        enrolments = shown.enrolments.select_related("course", "roster_entry").order_by("course__title")
        context = {"person": shown, "account": user, "form": form, "enrolments": enrolments}
        return render(request, "operations/person.html", context)
    try:
        if user and change(request, user):
            return with_link(request, user)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("operations:person", person_id)


def change(request: SignedInRequest, user: User) -> bool:
    """True if the account's owner now needs a sign-in link."""
    action, form = request.POST.get("action"), RolesForm(request.POST)
    if action in ("activate", "deactivate"):
        accounts.set_active(user, action == "activate", request.user)
    elif not user.shown_address or not user.is_active:
        raise InputError("Only an active account with an address can have roles or a sign-in link.")
    elif action == "link":
        accounts.reset_sign_in(user, request.user)
        return True
    elif action == "roles" and form.is_valid():
        needs_link = accounts.change_roles(user, form.cleaned_data["roles"], request.user)
        messages.success(request, "The roles are saved.")
        return needs_link
    return False


def with_link(request: SignedInRequest, user: User) -> HttpResponse:
    return render(request, "operations/link.html", {"account": user, "link": accounts.deliver_link(user)})
