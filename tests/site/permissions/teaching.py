from tests.site.permissions.roles import EVERYONE, STAFF
from tests.world import publish_reading, read, run_jobs

STAFF_AND_SELF = STAFF | {"student"}
ANSWERS = ["who_read", "teach_again", "wrong_answers", "whom_to_contact", "how_long"]

ALLOWED = {
    **{f"dashboards:{name}{ending}": STAFF for name in ANSWERS for ending in ("", "_csv")},
    **{f"api:{name}": STAFF for name in ANSWERS},
    "dashboards:student_answers_csv": STAFF_AND_SELF,
    "api:student_answers": STAFF_AND_SELF,
    "api:student_guidance": STAFF_AND_SELF,
    "teaching:levels": STAFF,
    "questions:pages": STAFF,
    "questions:page": STAFF,
    "questions:new": STAFF,
    "questions:edit": STAFF,
    "questions:delete": STAFF,
    # These take tokens, not cookies; test_questions.py and test_guidance.py try each role on them.
    "questions:sheet": EVERYONE,
    "questions:rating": EVERYONE,
    "questions:answers": EVERYONE,
    "teaching:guidance": EVERYONE,
}


def arguments(world):
    page = publish_reading(world.course)
    question = page.questions.create(block=page.blocks.last(), text="?", choices=["a", "b"], right_choice=0)
    read(world.enrolment, page)
    run_jobs()
    return {
        "course_id": world.course.pk,
        "page_id": page.pk,
        "student_id": world.enrolment.pk,
        "question_id": question.pk,
    }
