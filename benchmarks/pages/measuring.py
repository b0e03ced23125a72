"""Everything that is measured on one term."""

import time
from collections.abc import Collection, Sequence

from django.conf import settings

from benchmarks.pages import browsing, signing_in
from benchmarks.pages.calls import Caller
from benchmarks.pages.changes import time_changes
from benchmarks.pages.examples import Examples
from benchmarks.pages.figures import Choice, Measured
from benchmarks.pages.routes import Survey
from benchmarks.site import eventually, running_site
from readsense_site.courses import changes
from readsense_site.jobs import outbox, registry

JOB_REPEATS = 3


def measure(
    students: int, parts: Collection[str], only: str, repeats: int, choices: Sequence[Choice] | None
) -> Measured:
    """With `choices`, those calls alone; without, whatever the resolver has."""
    measured, examples = Measured(students), Examples()
    if "jobs" in parts:
        measured.jobs_cpu_s = time_jobs(examples)
    if "routes" not in parts:
        return measured
    with signing_in.identity_provider() as (provider, environment), running_site(**environment) as site:
        settings.SITE_URL = site.url
        eventually(lambda: not outbox.pending(changes.WARM_UP).exists(), timeout_s=300)
        survey = Survey(Caller(site), examples, only)
        firsts = (
            survey.choose()
            if choices is None
            else ((choice, survey.caller.send(survey.call(choice))) for choice in choices)
        )
        for choice, first in firsts:
            measured.routes[choice] = survey.time(choice, first, repeats)
        if choices is None and "browser" in parts:
            measured.usable_s, measured.drawn_s = browsing.time_heaviest(survey.caller, measured.routes)
        if "sign-ins" in parts:
            measured.sign_ins_ms = signing_in.time_sign_ins(site, provider, repeats)
        if "changes" in parts:
            measured.changes = time_changes(survey, measured.routes)
        measured.missed = survey.missed
    return measured


def time_jobs(examples: Examples) -> dict[str, float]:
    """The least CPU time of each summary job, on the longest reading."""
    student, page, course = (examples.values_for(f"{name}_id")[0] for name in ("student", "page", "course"))
    keys = {
        changes.UPDATE_STUDENT: student,
        changes.UPDATE_PAGE: page,
        changes.UPDATE_OUTCOMES: page,
        changes.UPDATE_COURSE: course,
    }

    def cpu_s(kind: str) -> float:
        began_s = time.process_time()
        registry.KINDS[kind].work(keys[kind])
        return time.process_time() - began_s

    times_s = {kind: min(cpu_s(kind) for _ in range(JOB_REPEATS)) for kind in keys}
    for kind in keys:
        outbox.pending(kind).delete()  # They ask for each other, but nothing has changed
    return times_s
