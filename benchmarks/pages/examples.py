"""What to call each route with. A new route needs an entry only if `values_for` cannot guess its ids."""

import base64
import io
import json
import secrets
from typing import Any

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from allauth.account.utils import user_pk_to_url_str
from django.apps import apps
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image

from analytics.visit.wire import Batch, encode_batch
from benchmarks.pages import pool
from readsense_site.courses.groups import Group
from readsense_site.courses.members import enrol
from readsense_site.courses.models import Course, Role
from readsense_site.lab import uploads
from readsense_site.lab.models import Picture, Recording, Study
from readsense_site.lti.models import Member, Platform
from readsense_site.people.accounts import sign_in_link
from readsense_site.people.models import Person, User
from readsense_site.predictions.models import Application, Estimate, Predictor, Sheet
from readsense_site.privacy.models import Claim
from readsense_site.privacy.subjects import reader_key
from readsense_site.profiles.reports.eye_tracking import trials_of
from readsense_site.readings.models import Version
from readsense_site.readings.uploads import submit
from readsense_site.rosters.models import Entry
from readsense_site.tracking.tokens import issue_token

ORIGIN = "https://course.example"
# These would end the session of any other role.
SIGNS_IN = {"people:sign_in_by_link", "account_reset_password_from_key", "account_confirm_email"}
# Further roles and query strings to time a route with.
VARIANTS = {"privacy:own": [("student", ""), ("student", "?download")]}
NEED_A_PARTNER = {  # See signing_in.py
    *(f"openid_connect_{step}" for step in ("login", "callback")),
    *(f"lti:{step}" for step in ("login", "launch", "arrive", "choose", "register")),
}


class Examples:
    """Adds the few rows that some routes need and a term lacks."""

    def __init__(self) -> None:
        course = Course.objects.get()
        gaze, nirs = Study.objects.order_by("pk")
        student = Group(course).students.earliest("pk")
        page, *older_pages = course.pages.order_by("-pk")[:3]
        spare, leaver = Group(course).sharing.order_by("-pk")[:2]
        colleague = User.objects.create_user("colleague@example.org", "Colleague").person
        gaze.members.add(colleague)
        address = EmailAddress.objects.create(user=colleague.user, email="other@example.org")
        Image.new("RGB", (1200, 800), "white").save(picture := io.BytesIO(), "PNG")
        fixations = "who,start,dur,x,y\n" + "".join(f"P1,{300 * n},200,{n},120\n" for n in range(200))
        haemoglobin = "time,ch1 HbO,ch1 HbR\n" + "".join(f"{n / 5},{n % 7},{n % 3}\n" for n in range(200))
        uploads.receive(gaze, [("table.csv", io.BytesIO(fixations.encode()))])
        uploads.receive(gaze, [("text.png", io.BytesIO(picture.getvalue()))])
        uploads.receive(nirs, [("table.csv", io.BytesIO(haemoglobin.encode()))])
        pool.run_jobs()
        gaze.stimuli.update(picture=Picture.objects.get(), chose_picture=True)
        pdf = Version.objects.get(reading=course.pages.all()[1].pk)
        roster = "Name,ID,Essay\n" + "".join(
            f"{entry.name},{entry.ids['sis']},7\n" for entry in Entry.objects.all()
        )
        outside = course.pages.create(origin=ORIGIN, path="/")
        made = [course.invitations.create(), course.admission_invitations.create(), gaze.invitations.create()]
        for place in ({"course": course}, {"study": gaze}) * 2:
            Sheet.objects.create(name="Empty", **place)
        gaze.erasure_notices.create(code="P0", is_erased=True)
        Claim.objects.create(link=course.admissions.get(study=gaze).links.all()[2])
        pilot = Study.objects.create(title="Pilot")
        unconfirmed = course.admissions.create(study=pilot).links.create(
            participant=pilot.participants.create(code="P1"), enrolment=student
        )
        Platform.objects.create(name="An LMS")
        Member.objects.create(enrolment=leaver, confirmed_at=timezone.now(), has_left=True)
        self.values: dict[str, list[Any]] = {
            "study_id": [gaze.pk, nirs.pk],
            "page_id": [page.pk, *(each.pk for each in older_pages[:1])],
            "student_id": [student.pk, leaver.pk],
            "member_id": [spare.pk],
            "person_id": [colleague.pk, student.person_id],
            "key": [
                reader_key(enrol(course, Person.objects.create(is_simulated=True), Role.ANONYMOUS)),
                default_token_generator.make_token(colleague.user),
                EmailConfirmationHMAC(address).key,
            ],
            "link_id": [student.lab_links.earliest("pk").pk, unconfirmed.pk],
            "uidb36": [user_pk_to_url_str(colleague.user)],
            "job_id": [0],
            "visit_id": [student.visits.get(page=page).pk],
            "question_id": [page.questions.earliest("pk").pk],
            "topic_id": [course.topics.earliest("pk").pk],
            "site_id": [course.sites.create(origin=ORIGIN).pk],
            "snapshot_id": [outside.snapshots.create(blocks=[], document=page.reading.html).pk],
            "entry_id": [Entry.objects.latest("pk").pk],
            "upload_id": [
                gaze.uploads.filter(path__endswith=".asc").latest("pk").pk,
                *(each.uploads.get(path="table.csv").pk for each in (gaze, nirs)),
                submit(course, ContentFile(b"%PDF broken", "notes.pdf")).pk,
            ],
            "participant_id": list(gaze.participants.order_by("-pk").values_list("pk", flat=True)[:2]),
            "recording_id": [
                Recording.objects.filter(participant__study=each)[1].pk for each in (gaze, nirs)
            ],
            "trial_id": [trials_of([student.lab_links.earliest("pk").participant_id])[0].pk],
            "model_id": list(Predictor.objects.order_by("-pk").values_list("pk", flat=True)),
            "application_id": list(Application.objects.values_list("pk", flat=True)),
            "estimate_id": [Estimate.objects.filter(path__isnull=False).earliest("pk").pk],
            "sheet_id": list(Sheet.objects.filter(name="Empty").values_list("pk", flat=True)),
            "admission_id": list(course.admissions.values_list("pk", flat=True)),
            "code": [course.join_code, *(each.code for each in made)],
            "kind": ["ability", "behaviour"],
            "table": ["fixations", "words"],
            "ending": ["csv"],
            "number": [1],
            "folder": [pdf.folder],
            "name": ["page-1"],
        }
        pool.run_jobs()
        self.queries = {
            "operations:people": "?search=a",
            "tracking:sign_in": f"?course={course.key}&origin={ORIGIN}",
            "people:sign_in_by_link": f"?{sign_in_link(student.person.user).partition('?')[2]}",
        }
        reader = {"course": course.key, "token": issue_token(student), "page": page.path}
        batch = base64.b64encode(encode_batch(Batch(0, 0, 1000))).decode()
        staff_token = issue_token(course.enrolments.earliest("pk"))
        capture = {"token": staff_token, "page": "/other", "title": "", "html": page.reading.html, "css": ""}
        # Sent as JSON, and timed again and again like a page.
        self.repeatable: dict[str, dict[str, Any]] = {
            "tracking:session": reader,
            "tracking:consent": reader | {"activity": True},
            "tracking:batches": reader | {"visit": secrets.token_hex(16), "age_ms": 0, "batches": [batch]},
            "tracking:snapshot": capture | {"blocks": []},
            "questions:sheet": reader,
            "questions:rating": reader | {"step": 4},
            "questions:answers": reader
            | {"choices": {each.pk: each.choices[0] for each in page.questions.all()}},
            "teaching:guidance": reader,
            "privacy:reader_link": reader,
        }
        scores = "participant,Retest\n" + "".join(
            f"{each.code},{each.pk}\n" for each in gaze.participants.all()
        )
        marks = "student,Mark\n" + "".join(
            f"{entry.ids['sis']},{entry.pk % 9}\n" for entry in Entry.objects.all()
        )
        answered = "participant,trial,correct\n" + "".join(
            f"{each.code},{trial},{trial % 2}\n" for each in nirs.participants.all() for trial in range(1, 17)
        )
        saved = ContentFile(bytes(Predictor.objects.get(kind="ability").saved or b""), "model.npz")
        # A form's fields, or JSON as text. Any other change is sent an empty one.
        self.bodies: dict[str, dict[str, Any] | str] = {
            "courses:choose": {"activity": "yes"},
            "courses:delete": {"title": course.title},
            "dashboards:rename_page": {"title": "A new title"},
            "rosters:upload": {"file": ContentFile(roster, "list.csv")},
            "profiles:choose": {"share": "yes"},
            "lab:delete": {"title": gaze.title},
            "lab:reassign": {"code": "renamed"},
            "lab:upload": {"files": ContentFile(fixations + "\n", "more.csv")},
            "lab:api_uploads": {"files": ContentFile(fixations + "\n\n", "another.csv")},
            "lab:api_studies": json.dumps({"title": "Another"}),
            "lab:api_columns": json.dumps(
                {"rows": "fixations", "time": "start", "duration": "dur", "x": "x", "y": "y"}
                | {"time_unit": "ms", "unit": "px"}
            ),
            "course_models:api_paths": json.dumps(
                [{"visit_id": self.values["visit_id"][0], "name": "Skims"}]
            ),
            "nirs:api_columns": json.dumps({"unit": "µM"}),
            "study_models:upload": {"file": saved},
            "study_models:api_upload": {"file": saved},
            "nirs:api_answers": {"file": ContentFile(answered, "answers.csv")},
        }
        # What is typed into a page's own form, beside what the page offers.
        self.typed: dict[str, dict[str, Any]] = {
            "courses:setup": {"origin": "https://other.example"},
            "lti:add_platform": {"kind": "moodle", "addresses": "https://lms.example"},
            "lti:platforms": {"origin": "https://lms.example"},
            "nirs:answers": {"file": ContentFile(answered, "answers.csv")},
            "privacy:person": {"confirmation": "erase"},
            "privacy:reader": {"confirmation": "erase"},
            "questions:new": {"block": page.questions.earliest("pk").block_id, "right": 0}
            | {"choice_0": "Yes", "choice_1": "No"},
            "readings:edit": {"text": "# A new version\n\nIt has one paragraph."},
            "readings:list": {"text": "# A new reading\n\nIt has one paragraph."},
        }
        for app, table, data in (("study", scores, "gaze"), ("course", marks, "behaviour")):
            key = f"{app}:{gaze.pk if app == 'study' else course.pk}"
            model = Predictor.objects.filter(data=data).earliest("pk")
            self.bodies |= {
                f"{app}_models:import": {"file": ContentFile(table, "labels.csv")},
                f"{app}_models:api_import": {"file": ContentFile(table, "labels.csv")},
                f"{app}_models:apply": {"target": f"{key}/{data}"},
                f"{app}_models:api_apply": json.dumps({"data": data}),
                f"{app}_models:api_list": json.dumps(
                    {"kind": model.kind, "data": data, "label": model.label}
                ),
            }

    def values_for(self, parameter: str) -> list[Any]:
        """For an unknown `thing_id`, the first row of each model whose name ends in Thing."""
        if parameter not in self.values:
            thing = parameter.removesuffix("_id").replace("_", "")
            models = [model for model in apps.get_models() if model.__name__.lower().endswith(thing)]
            rows = (model._base_manager.order_by("pk").first() for model in models)
            self.values[parameter] = list(dict.fromkeys(row.pk for row in rows if row))
        return self.values[parameter]
