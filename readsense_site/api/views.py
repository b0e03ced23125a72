"""Each view returns the rows that the matching dashboard shows."""

from dataclasses import dataclass

from rest_framework.generics import get_object_or_404

from readsense_site.api.endpoints import about_class, about_student, about_user
from readsense_site.courses.access import shown_page
from readsense_site.courses.groups import viewed_group
from readsense_site.courses.models import Enrolment
from readsense_site.people.models import User
from readsense_site.profiles.reports.rows import ProfileRow, profile_rows
from readsense_site.profiles.reports.student import Profile, profile
from readsense_site.results.reports import course, gaze, page, student, visit


@dataclass
class CourseRow:
    """`enrolment_id` is a student's own `student_id`."""

    id: int
    title: str
    role: str
    enrolment_id: int


@dataclass
class CourseReport:
    """`days` maps a date to the number of readers and their seconds of reading."""

    students: int
    readers: int
    median_reading_s: float | None
    days: dict[str, list[float]]


@dataclass
class ClassPageReport(page.PageReport):
    """`reach` is the share of readers who got at least 0%, 1%, ... 100% through the page."""

    reach: list[float]


@about_user(CourseRow, many=True)
def courses(user: User) -> list[CourseRow]:
    """Your courses"""
    enrolments = user.person.enrolments.select_related("course").order_by("course")
    return [CourseRow(each.course_id, each.course.title, each.role, each.pk) for each in enrolments]


@about_class(CourseReport)
def course_report(viewer: Enrolment) -> CourseReport:
    """A course's totals"""
    summary = course.course_summary(viewed_group(viewer))
    return CourseReport(summary.students, summary.readers, summary.median_reading_s, summary.days)


@about_class(course.PageRow, many=True)
def pages(viewer: Enrolment) -> list[course.PageRow]:
    """A course's pages"""
    return course.page_rows(viewed_group(viewer))


@about_class(ClassPageReport)
def page_report(viewer: Enrolment, page_id: int) -> ClassPageReport:
    """The class on one page: time per block, heat maps, patterns and reach"""
    summary = page.page_summary(shown_page(viewer, page_id), viewer)
    return ClassPageReport(**vars(page.class_report(summary, viewer)), reach=summary.reach)


@about_class(page.ReadingRow, many=True)
def readers(viewer: Enrolment, page_id: int) -> list[page.ReadingRow]:
    """Who read a page"""
    return page.reader_rows(shown_page(viewer, page_id), viewer)


@about_class(ProfileRow, many=True)
def students(viewer: Enrolment) -> list[ProfileRow]:
    """The class list"""
    return profile_rows(viewed_group(viewer))


@about_class(course.TopicRow, many=True)
def topics(viewer: Enrolment) -> list[course.TopicRow]:
    """A course's topics and their spheres"""
    return course.topic_rows(viewer)


@about_class(course.ClassInterests)
def interests(viewer: Enrolment) -> course.ClassInterests:
    """Students by topics"""
    group = viewed_group(viewer)
    return course.class_interests(group, course.student_rows(group), course.topic_rows(viewer))


@about_student(student.StudentReport)
def student_report(reader: Enrolment, viewer: Enrolment) -> student.StudentReport:
    """One student: pages, patterns, interests and areas of interest"""
    return student.student_report(reader, viewer)


@about_student(Profile)
def student_profile(reader: Enrolment, _viewer: Enrolment) -> Profile:
    """One student's shared lab indicators, and the estimates about them"""
    return profile(reader)


@about_student(student.MatrixRow, many=True)
def interest_matrix(reader: Enrolment, viewer: Enrolment) -> list[student.MatrixRow]:
    """One student's interest matrix"""
    return student.matrix_rows(reader, viewer)


@about_student(page.PageReport)
def reading_report(reader: Enrolment, viewer: Enrolment, page_id: int) -> page.PageReport:
    """One student on one page"""
    return page.reading_report(get_object_or_404(student.visible_pages(reader, viewer), page=page_id), viewer)


@about_student(visit.VisitRow, many=True)
def visits(reader: Enrolment, viewer: Enrolment) -> list[visit.VisitRow]:
    """One student's visits, newest first"""
    return visit.visit_rows(visit.visible_results(reader, viewer), viewer)


@about_student(visit.Stretch, many=True)
def timeline(reader: Enrolment, viewer: Enrolment, visit_id: int) -> list[visit.Stretch]:
    """One visit's patterns over time"""
    return visit.timeline(get_object_or_404(visit.visible_results(reader, viewer), pk=visit_id))


@about_student(gaze.FixationRow, many=True)
def fixations(reader: Enrolment, viewer: Enrolment, visit_id: int) -> list[gaze.FixationRow]:
    """One visit's webcam fixations"""
    return gaze.fixation_rows(get_object_or_404(visit.visible_results(reader, viewer), pk=visit_id), viewer)
