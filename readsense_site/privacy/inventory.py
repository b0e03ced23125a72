"""Every table of the database: whose its rows are and what they are for, or why they are nobody's.

The download, the erasure and docs/privacy-tables.md all follow from this. A test fails for a table that is
missing here. After a change, run `readsense inventory > docs/privacy-tables.md`.
"""

from collections.abc import Iterator

from django.apps import apps

from readsense_site.privacy import access_report, shared_rows
from readsense_site.privacy.tables import Impersonal, Model, Personal, found, owned

COURSE_MATERIAL = Impersonal("Course material and settings")
STUDY_MATERIAL = Impersonal("A study's texts and settings")
INVITATION = Impersonal("A one-time link, addressed to nobody")
CLASS_SUMMARY = Impersonal("Figures over a class, dropped and rebuilt when anyone's reading is removed")
LMS_SETTINGS = Impersonal("The connection to an LMS")
UNUSED = Impersonal("Part of Django, and holds nothing about people")

TABLES: dict[str, Personal | Impersonal] = {
    # Accounts
    "people.Person": owned("pk", "The name that staff see"),
    "people.User": owned("person", "The account: address, roles and last sign-in"),
    "people.Identity": owned(
        "person", "Ids by which other systems know the person", download=shared_rows.own_identities
    ),
    "account.EmailAddress": owned("user__person", "The address used to sign in"),
    "account.EmailConfirmation": owned(
        "email_address__user__person", "Confirming an address", hidden=["key"]
    ),
    "socialaccount.SocialAccount": owned("user__person", "What the university's sign-in service told us"),
    "socialaccount.SocialToken": owned("account__user__person", "Signing in through that service"),
    "socialaccount.SocialApp": Impersonal("The connection to a sign-in service"),
    "sessions.Session": found(
        shared_rows.sessions, "Staying signed in", hidden=["session_key", "session_data"]
    ),
    "auth.Group": UNUSED,
    "auth.Group_permissions": UNUSED,
    "auth.Permission": UNUSED,
    "contenttypes.ContentType": UNUSED,
    # Courses
    "courses.Enrolment": owned("person", "Membership of a course, and present choices"),
    "courses.Enrolment_sections": owned("enrolment", "Membership of a section"),
    "courses.Consent": owned("enrolment", "Proof of each choice", download=shared_rows.own_consents),
    "courses.Course": COURSE_MATERIAL,
    "courses.Site": COURSE_MATERIAL,
    "courses.Section": COURSE_MATERIAL,
    "courses.Snapshot": Impersonal("A page as staff saw it; they check it in a preview"),
    "courses.Page": Impersonal("An address. One that only an erased reader opened goes with them"),
    "courses.Block": Impersonal("A passage or its hash. One that only an erased reader saw goes with them"),
    "courses.Topic": COURSE_MATERIAL,
    "courses.StaffInvitation": INVITATION,
    "readings.Reading": COURSE_MATERIAL,
    "readings.Version": COURSE_MATERIAL,
    "readings.Upload": COURSE_MATERIAL,
    "questions.Question": COURSE_MATERIAL,
    "questions.Rating": owned("enrolment", "How well a page was understood, from 1 to 5"),
    "questions.Answer": owned(
        "enrolment", "Answers to questions on readings", download=shared_rows.own_answers
    ),
    "rosters.Entry": owned(
        "enrolment", "The line of a class list: name, ids, address, scores", download=shared_rows.own_entries
    ),
    "rosters.Item": COURSE_MATERIAL,
    "rosters.MailedLink": found(shared_rows.mailed_links, "A mailed sign-in link", hidden=["code"]),
    # Reading
    "tracking.Visit": owned("enrolment", "When each page was opened"),
    "tracking.Batch": owned(
        "visit__enrolment", "Pointer, touch, scrolling and webcam gaze, as recorded", hidden=["data"]
    ),
    "results.VisitResult": owned("visit__enrolment", "Time, patterns and heat of each visit"),
    "results.StudentPageSummary": owned("enrolment", "All visits to a page, added up"),
    "results.StudentSummary": owned("enrolment", "Totals and inferred interests over a course"),
    "results.PageSummary": CLASS_SUMMARY,
    "results.CourseSummary": CLASS_SUMMARY,
    "teaching.Outcome": owned("enrolment", "The reading of a page beside its answers"),
    "teaching.Outline": CLASS_SUMMARY,
    "teaching.TopicLevel": COURSE_MATERIAL,
    # Labs
    "lab.Study": STUDY_MATERIAL,
    "lab.Study_members": owned("person", "Membership of a study, as a researcher"),
    "lab.StudyInvitation": INVITATION,
    "lab.Participant": owned("pk", "The code within a study"),
    "lab.Recording": owned("participant", "An eye-tracking or fNIRS recording"),
    "lab.Upload": found(
        shared_rows.originals,
        "Files as researchers uploaded them",
        download=shared_rows.own_originals,
        goes_with="the participant, along with zips, copies and files named after them",
    ),
    "lab.Upload_copies": Impersonal("Ties between files, deleted with them"),
    "lab.Upload_companions": Impersonal("Ties between files, deleted with them"),
    "lab.ErasedCode": Impersonal(
        "The digest of an erased code, which stops an unread file from restoring it"
    ),
    "lab.LooseFiles": Impersonal("The random names of files that are to be deleted"),
    "lab.Mapping": STUDY_MATERIAL,
    "lab.WordBoxes": Impersonal("Where words were. A participant's own copy goes with them"),
    "lab.Picture": Impersonal("A picture of a text. A participant's own copy goes with them"),
    "lab.Stimulus": Impersonal("A text. One that is named after a participant goes with them"),
    "lab.Stimulus_awaited_files": STUDY_MATERIAL,
    "lab.GazeResult": owned("recording__participant", "Quality and indicators of an eye-tracking recording"),
    "lab.Trial": owned("result__recording__participant", "Reading indicators of each trial"),
    "nirs.Signals": owned(
        "recording__participant", "Quality and trials of an fNIRS recording", hidden=["origin"]
    ),
    "nirs.Answer": owned("participant", "Answers and ratings in an fNIRS study"),
    "nirs.ChannelFeatures": owned("recording__participant", "Features of each fNIRS channel and trial"),
    "nirs.RunTrial": owned("recording__participant", "Each trial's label and estimate in an fNIRS analysis"),
    "nirs.Run": Impersonal("An analysis's settings. It is run again without an erased participant"),
    "nirs.Step": Impersonal("An analysis's work in progress, dropped when a participant is erased"),
    "profiles.Admission": Impersonal("A course's permission to a study"),
    "profiles.AdmissionInvitation": INVITATION,
    "profiles.Link": found(
        shared_rows.links,
        "Which participant a student is, and whether they share it",
        goes_with="either side",
    ),
    # Models
    "predictions.Sheet": Impersonal("The name and columns of an imported table. The file is not kept"),
    "predictions.SheetRow": owned("enrolment participant", "Imported labels, exam scores and features"),
    "predictions.TrajectoryClass": owned("visit__enrolment", "The class that staff gave to a pointer path"),
    "predictions.Predictor": Impersonal(
        "A model. It is emptied and trained again when anyone in it is removed"
    ),
    "predictions.Predictor_enrolments": owned(
        "enrolment", "Which of a course's models learnt from the person"
    ),
    "predictions.Predictor_participants": owned("participant", "Which of a study's models learnt from them"),
    "predictions.Application": Impersonal("Which data a model was applied to"),
    "predictions.Estimate": owned("enrolment participant", "What models estimated", hidden=["neighbours"]),
    # Learning management systems
    "lti_tool.LtiUser": owned("auth_user__person", "Part of django-lti, and left empty"),
    "lti_tool.LtiMembership": owned("user__auth_user__person", "Part of django-lti, and left empty"),
    "lti_tool.Key": LMS_SETTINGS,
    "lti_tool.LtiRegistration": LMS_SETTINGS,
    "lti_tool.LtiPlatformInstance": LMS_SETTINGS,
    "lti_tool.LtiDeployment": LMS_SETTINGS,
    "lti_tool.LtiContext": LMS_SETTINGS,
    "lti_tool.LtiResourceLink": LMS_SETTINGS,
    "lti_tool.LtiLineItem": LMS_SETTINGS,
    "lti.Platform": LMS_SETTINGS,
    "lti.RegistrationLink": INVITATION,
    "lti.UsedNonce": Impersonal("Random numbers that stop a launch from being used twice"),
    "lti.ErasedSubject": Impersonal("The digest of an erased LMS id, which stops a sync from restoring it"),
    "lti.Context": LMS_SETTINGS,
    "lti.Link": LMS_SETTINGS,
    "lti.Launch": owned("user__person", "What the LMS said at a sign-in, kept briefly", hidden=["code"]),
    "lti.Member": owned("enrolment", "That an enrolment follows the LMS"),
    # Running the site
    "jobs.Job": found(shared_rows.jobs, "Work that is due", hidden=["lease", "error"]),
    "operations.Heartbeat": Impersonal("That each worker is alive"),
    "privacy.Access": owned(
        "person enrolment participant", "Who looked at the data, and when", download=access_report.as_rows
    ),
    "privacy.Claim": owned("link__enrolment", "A request that researchers confirm the account"),
    "privacy.Notice": Impersonal("An erased participant's code, until researchers have deleted their copies"),
}


def all_models() -> list[Model]:
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if not model._meta.proxy]


def declared() -> Iterator[tuple[Model, Personal | Impersonal]]:
    """In the order above. An undeclared table is an error, since an erasure might be incomplete."""
    order = {label: place for place, label in enumerate(TABLES)}
    for model in sorted(all_models(), key=lambda model: order[model._meta.label]):
        yield model, TABLES[model._meta.label]


def personal() -> list[tuple[Model, Personal]]:
    return [(model, table) for model, table in declared() if isinstance(table, Personal)]
