"""Where staff write questions."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from readsense_site.courses import changes
from readsense_site.courses.access import staff_and_page, staff_course
from readsense_site.courses.edits import written_blocks
from readsense_site.courses.pages import shown_pages
from readsense_site.people.accounts import SignedInRequest
from readsense_site.questions.forms import QuestionForm
from readsense_site.questions.models import Question
from readsense_site.web.listing import Listing, folded

PASSAGES_AT_ONCE = 100


@dataclass
class PassageRow:
    id: int
    number: int
    kind: str
    text: str
    questions: list[Question]


def pages(request: SignedInRequest, course_id: int) -> HttpResponse:
    course = staff_course(request.user, course_id)
    counted = shown_pages(course).annotate(count=Count("questions")).order_by("origin", "pk")
    return render(request, "questions/pages.html", {"course": course, "pages": counted})


def page(request: SignedInRequest, course_id: int, page_id: int) -> HttpResponse:
    viewer, page = staff_and_page(request.user, course_id, page_id)
    questions = list(page.questions.annotate(answer_count=Count("answers")).order_by("pk"))
    by_block: dict[int, list[Question]] = defaultdict(list)
    for question in questions:
        by_block[question.block_id].append(question)
    rows = [
        PassageRow(block.pk, number, block.kind_name, block.text, by_block.pop(block.pk, []))
        for number, block in enumerate(written_blocks(page), 1)
    ]
    search = request.GET.get("search", "").strip()
    found = [row for row in rows if folded(search) in folded(row.text)] if search else rows
    context = {
        "course": viewer.course,
        "page": page,
        "count": len(questions),
        "has_text": bool(rows),
        "detached": [question for left in by_block.values() for question in left],
        "listing": Listing(Paginator(found, PASSAGES_AT_ONCE).get_page(request.GET.get("page")), search, ""),
    }
    return render(request, "questions/page.html", context)


def edit(request: SignedInRequest, course_id: int, page_id: int, question_id: int = 0) -> HttpResponse:
    viewer, page = staff_and_page(request.user, course_id, page_id)
    blocks = written_blocks(page)
    if question_id:
        question = get_object_or_404(page.questions, pk=question_id)
    else:
        question = Question(page=page)
        question.block_id = {str(block.pk): block.pk for block in blocks}.get(request.GET.get("block", ""), 0)
    form = QuestionForm(request.POST if request.method == "POST" else None, question, blocks)
    if form.is_bound and form.save():
        messages.success(request, "The question is saved. Students get it from now on.")
        return redirect("questions:page", course_id, page_id)
    context = {
        "course": viewer.course,
        "page": page,
        "form": form,
        "question": question,
        "passage": form.blocks.get(question.block_id),
    }
    return render(request, "questions/edit.html", context)


@require_POST
@transaction.atomic
def delete(request: SignedInRequest, course_id: int, page_id: int, question_id: int) -> HttpResponse:
    _, page = staff_and_page(request.user, course_id, page_id)
    get_object_or_404(page.questions, pk=question_id).delete()
    changes.outcomes_changed(page.pk)
    return redirect("questions:page", course_id, page_id)
