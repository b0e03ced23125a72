"""Send a table, check its preview, then save it. The page is templates/web/preview.html.

Between the two steps the draft travels in the preview's form, so the site keeps nothing that was not saved.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec
from django.contrib import messages
from django.core import signing
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analytics.errors import InputError

if TYPE_CHECKING:
    from analytics.formats.table import Table

Content = TypeVar("Content")

FIRST_ROWS = 5


@dataclass
class Draft(Generic[Content]):
    file_name: str
    content: Content
    columns: dict[str, Any] = field(default_factory=dict)  # As chosen in the preview that was shown


@contextmanager
def refusing(request: HttpRequest) -> Iterator[None]:
    """An `InputError` ends the block, and is told on the next page."""
    try:
        yield
    except InputError as error:
        source = f" from {request.FILES['file']}" if "file" in request.FILES else ""
        messages.error(request, f"Nothing was imported{source}. {error}")


def sent(request: HttpRequest) -> Draft[bytes]:
    """From the `file_field` tag."""
    if (file := request.FILES.get("file")) is None:
        raise InputError("Choose a file.")
    return Draft(file.name or "", file.read())


def returned(request: HttpRequest, kind: type[Content]) -> Draft[Content] | None:
    """From a preview's form. It is signed, and holds only at the address that made it."""
    if "draft" not in request.POST:
        return None
    try:
        name, content, columns = signing.loads(request.POST["draft"], salt=request.path)
    except signing.BadSignature:
        raise InputError("That preview no longer holds. Send the file again.") from None
    return Draft(name, msgspec.convert(content, kind), columns)


def preview(request: HttpRequest, template: str, draft: Draft[Any], context: dict[str, Any]) -> HttpResponse:
    """`context` has the `base` template, and the address that Cancel goes `back` to."""
    plain = msgspec.to_builtins((draft.file_name, draft.content, draft.columns))
    signed = signing.dumps(plain, salt=request.path, compress=True)
    return render(request, template, context | {"draft": draft, "signed": signed})


def preview_columns(
    request: HttpRequest,
    template: str,
    draft: Draft[bytes],
    table: "Table",
    form: Form,
    context: dict[str, Any],
) -> HttpResponse:
    """A preview in which `form` says which column is which."""
    shown = {"form": form, "columns": table.columns, "first_rows": table.frame.head(FIRST_ROWS).rows()}
    return preview(request, template, replace(draft, columns=form.cleaned_data), context | shown)


def is_confirmed(request: HttpRequest, draft: Draft[bytes], form: Form) -> bool:
    """What is saved is what was shown: other columns get a preview of their own first."""
    return form.is_valid() and "save" in request.POST and form.cleaned_data == draft.columns


def with_columns(form: Form, read: Callable[[], Content]) -> Content | None:
    """Other columns may cure an `InputError`, so it becomes the form's."""
    try:
        return read() if form.is_valid() else None
    except InputError as error:
        form.add_error(None, str(error))
        return None
