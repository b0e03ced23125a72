"""Scores that were imported from an LMS."""

from readsense_site.api.endpoints import about_class, about_student
from readsense_site.courses.groups import viewed_group
from readsense_site.courses.models import Enrolment
from readsense_site.rosters import reports


@about_class(reports.ScoreRow, many=True)
def class_scores(viewer: Enrolment) -> list[reports.ScoreRow]:
    """The class's imported scores"""
    return reports.class_scores(viewed_group(viewer))


@about_student(reports.ScoreRow, many=True)
def student_scores(reader: Enrolment, viewer: Enrolment) -> list[reports.ScoreRow]:
    """One student's imported scores"""
    return reports.student_scores(reader, viewer)
