from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from analytics.formats.lms.gradebook import MAX_BYTES, Gradebook
from readsense_site.courses.access import staff_member
from readsense_site.people.accounts import SignedInRequest
from readsense_site.rosters import importing
from readsense_site.rosters.matching import Members, Verdict, match_rows
from readsense_site.rosters.models import Draft
from readsense_site.web.limits import body_limit


@body_limit(MAX_BYTES)
@require_POST
def upload(request: SignedInRequest, course_id: int) -> HttpResponse:
    viewer = staff_member(request.user, course_id)
    try:
        if "file" not in request.FILES:
            raise InputError("Choose a file.")
        draft = importing.store_draft(viewer, request.FILES.getlist("file")[0])
    except InputError as error:
        messages.error(request, f"Nothing was imported. {error}")
        return redirect("rosters:roster", course_id)
    return redirect("rosters:preview", course_id, draft.pk)


def preview(request: SignedInRequest, course_id: int, draft_id: int) -> HttpResponse:
    viewer = staff_member(request.user, course_id)
    draft = Draft.objects.filter(uploader=viewer, pk=draft_id).first()
    if draft is None:
        messages.info(request, "That file has been imported or replaced already.")
        return redirect("rosters:roster", course_id)
    gradebook = importing.gradebook_of(draft)
    if request.method == "POST":
        with transaction.atomic():
            is_first_press, _ = draft.delete()
            if "cancel" in request.POST or not is_first_press:
                return redirect("rosters:roster", course_id)
            outcome = importing.import_gradebook(viewer.course, gradebook, _choices(request.POST, gradebook))
        messages.success(request, _sentence(outcome))
        return redirect("rosters:roster", course_id)
    members = Members(viewer.course)
    matches = match_rows(members, gradebook.students)
    mentioned = {student.pk for match in matches for student in match.candidates}
    quiz = importing.proposed_quiz_name(draft.file_name) if gradebook.kind == "quiz_attempts" else ""
    stored = {item.key: item for item in viewer.course.score_items.all()}
    known = [stored.get(key) for key in importing.item_keys(gradebook, quiz)]
    context = {
        "course": viewer.course,
        "draft": draft,
        "gradebook": gradebook,
        "quiz": next((item.quiz for item in known if item), quiz),
        "items": [
            (item, old, old.is_shown if old else not item.is_unposted)
            for item, old in zip(gradebook.items, known, strict=True)
        ],
        "namesakes": sum(match.is_namesake for match in matches),
        "absent": [student for student in members.students.values() if student.pk not in mentioned],
        **{verdict.value: [match for match in matches if match.verdict == verdict] for verdict in Verdict},
    }
    return render(request, "rosters/preview.html", context)


def _choices(form: QueryDict, gradebook: Gradebook) -> importing.Choices:
    items = {place: form.get(f"item-{place}") for place in range(len(gradebook.items))}
    return importing.Choices(
        rows={number: form.get(f"row-{number}", "") for number in range(len(gradebook.students))},
        items={place for place, choice in items.items() if choice},
        shown_items={place for place, choice in items.items() if choice == "shown"},
        quiz=form.get("quiz", "").replace("\0", "").strip() or "Quiz",
        accepts_namesakes="namesakes" in form,
    )


def _sentence(outcome: importing.Outcome) -> str:
    scores = f", with scores for {outcome.items:,} item{pluralize(outcome.items)}" if outcome.items else ""
    rest = f" Left out {outcome.left_out:,} row{pluralize(outcome.left_out)}." if outcome.left_out else ""
    added = f"{outcome.added:,} student{pluralize(outcome.added)}"
    return f"Added {added} and updated {outcome.updated:,}{scores}.{rest}"
