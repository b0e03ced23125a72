"""What tells an open page that its profiles have changed. Nothing that the viewer may not see moves it."""

from collections.abc import Iterable

from django.db.models import Count, Max, OuterRef, Subquery
from django.utils.crypto import salted_hmac

from readsense_site.courses.groups import Group
from readsense_site.courses.models import Enrolment
from readsense_site.predictions.estimates import showable
from readsense_site.profiles.sharing import links_of, shared_links
from readsense_site.questions.models import Answer, Rating


def student_revision(student: Enrolment, viewer: Enrolment) -> str:
    own = links_of([student.pk]).values_list("pk", "is_shared", "is_confirmed")
    estimates = showable().filter(enrolment=student).aggregate(Count("pk"), Max("pk"))
    return _digest(list(own) if viewer == student else [], estimates, _in_labs([student.pk]))


def class_revision(group: Group) -> str:
    given = (model.objects.filter(enrolment__in=group.students) for model in (Answer, Rating))
    newest = [rows.aggregate(Max("pk")) for rows in given]
    # A model's estimates are replaced all together, so the last one stands for them.
    last = showable().filter(application=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    estimated = group.course.applications.annotate(last=Subquery(last)).values_list("last", flat=True)
    in_labs = _in_labs(group.students.values_list("pk", flat=True))
    return _digest(newest, group.sharing_gaze.count(), sorted(filter(None, estimated)), in_labs)


def _in_labs(student_ids: Iterable[int]) -> object:
    links = shared_links(student_ids)
    estimates = (
        showable().filter(participant__in=links.values("participant")).aggregate(Count("pk"), Max("pk"))
    )
    return list(links.values_list("pk", "participant__study__revision")), estimates


def _digest(*parts: object) -> str:
    return salted_hmac("profiles.revision", repr(parts)).hexdigest()[:16]
