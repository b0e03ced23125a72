from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from analytics.formats.lms.gradebook import MAX_BYTES, Gradebook
from readsense_site.courses.access import staff_course
from readsense_site.courses.models import Course
from readsense_site.people.accounts import SignedInRequest
from readsense_site.rosters import importing
from readsense_site.rosters.matching import Members, Verdict, match_rows
from readsense_site.web import drafts
from readsense_site.web.limits import body_limit


@body_limit(MAX_BYTES)
@require_POST
def upload(request: SignedInRequest, course_id: int) -> HttpResponse:
    course, back = staff_course(request.user, course_id), reverse("rosters:roster", args=[course_id])
    with drafts.refusing(request):
        if (draft := drafts.returned(request, Gradebook)) is None:
            file = drafts.sent(request)
            draft = drafts.Draft(file.file_name, importing.read_gradebook(file.content))
            context = {"base": "courses/base.html", "back": back, **_preview(course, draft)}
            return drafts.preview(request, "rosters/preview.html", draft, context)
        outcome = importing.import_gradebook(course, draft.content, _choices(request.POST, draft.content))
        messages.success(request, _sentence(outcome))
    return redirect(back)


def _preview(course: Course, draft: drafts.Draft[Gradebook]) -> dict[str, Any]:
    gradebook, members = draft.content, Members(course)
    matches = match_rows(members, gradebook.students)
    mentioned = {student.pk for match in matches for student in match.candidates}
    quiz = importing.proposed_quiz_name(draft.file_name) if gradebook.kind == "quiz_attempts" else ""
    stored = {item.key: item for item in course.score_items.all()}
    known = [stored.get(key) for key in importing.item_keys(gradebook, quiz)]
    matches.sort(key=lambda match: not match.note)  # Those that need a look come first
    groups = {verdict.value: [match for match in matches if match.verdict == verdict] for verdict in Verdict}
    return groups | {
        "counts": [f"{len(group):,} {verdict}" for verdict, group in groups.items() if group],
        "course": course,
        "gradebook": gradebook,
        "quiz": next((item.quiz for item in known if item), quiz),
        "items": [
            (item, old, old.is_shown if old else not item.is_unposted)
            for item, old in zip(gradebook.items, known, strict=True)
        ],
        "namesakes": sum(match.is_namesake for match in matches),
        "absent": [student for student in members.students.values() if student.pk not in mentioned],
    }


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
    counts = [
        ("Added", outcome.added, "student"),
        ("Updated", outcome.updated, "student"),
        ("Took scores for", outcome.items, "item"),
        ("Left out", outcome.left_out, "row"),
    ]
    return " ".join(f"{verb} {count:,} {noun}{pluralize(count)}." for verb, count, noun in counts if count)
