"""The part of one student's profile that comes from labs and models. They and staff get the same."""

from dataclasses import dataclass
from typing import Any

from readsense_site.courses.models import Enrolment
from readsense_site.profiles.reports.estimates import Finding, findings
from readsense_site.profiles.reports.eye_tracking import EyeTracking, eye_tracking, scan_path
from readsense_site.profiles.reports.rows import answer_figures
from readsense_site.profiles.sharing import answerable_links, links_of, shared_links
from readsense_site.rosters.matching import account_address


@dataclass
class Profile:
    eye_tracking: list[EyeTracking]
    estimates: list[Finding]


def profile(student: Enrolment) -> Profile:
    links = list(shared_links([student.pk]))
    studies = [found for link in links if (found := eye_tracking(link.participant))]
    return Profile(studies, findings([student.pk], links).get(student.pk, []))


def profile_panel(student: Enrolment, viewer: Enrolment, trial_id: str) -> dict[str, Any]:
    """For profiles/student.html and requests.html. Staff never learn of a link that is not shared."""
    links = list(shared_links([student.pk]))
    asked = list(answerable_links(student.pk)) if viewer == student else []
    is_course_only = viewer == student and not account_address(student)
    return {
        "findings": findings([student.pk], links).get(student.pk, []),
        "labs": [
            (found, scan_path(link.participant, trial_id))
            for link in links
            if (found := eye_tracking(link.participant))
        ],
        "given": {name: value for _, part in answer_figures([student.pk]) for name, value in part.items()},
        "needs_own_account": is_course_only and student.course.admissions.exists(),
        "awaits_researchers": viewer == student and links_of([student.pk]).count() > len(asked),
        "open_requests": [link for link in asked if link.is_shared is None],
        "answered_requests": [link for link in asked if link.is_shared is not None],
    }
