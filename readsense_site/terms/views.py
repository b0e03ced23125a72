from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render

from readsense_site.courses.access import staff_course
from readsense_site.courses.forms import NewCourseForm
from readsense_site.people.accounts import SignedInRequest
from readsense_site.terms.copying import copy_course


def copy(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    if not request.user.is_instructor:
        raise PermissionDenied("Only instructors can create courses. Ask whoever runs this site.")
    form = NewCourseForm(request.POST or None, initial={"title": f"{course}, next term"})
    if not form.is_valid():
        return render(request, "terms/copy.html", {"course": course, "form": form})
    new = copy_course(course, form.cleaned_data["title"], request.user.person)
    tag = " Your own pages need the new tag from Set-up." if new.sites.exists() else ""
    messages.success(request, f"This is the copy. Its readings have new links, so post these.{tag}")
    return redirect("readings:list", new.pk)
