"""A course and a study in which one student, Zebulon Quartz, has some of everything."""

import io
import zipfile
from pathlib import Path
from types import SimpleNamespace

from django.conf import settings
from django.db import connection
from django.urls import reverse

from analytics.simulation.visits import Habit, simulate_reading
from analytics.simulation.webcam import with_webcam
from analytics.visit import Block
from analytics.visit.wire import encode_batch
from readsense_site.courses.consent import record_choice
from readsense_site.courses.members import create_course, enrol
from readsense_site.courses.models import Purpose, Role
from readsense_site.lab.mappings import remember_mapping
from readsense_site.people.api_tokens import replace_api_token
from readsense_site.people.models import User
from readsense_site.predictions import sheets
from readsense_site.predictions.places import Place
from readsense_site.readings.publishing import publish
from readsense_site.rosters.accounts import connect
from readsense_site.rosters.links import ask_for_link
from readsense_site.rosters.models import Entry
from readsense_site.tracking.ingest import ingest
from tests.lab_world import add, add_mapped, new_study, word_table, zipped
from tests.nirs_world import haemoglobin_table
from tests.profile_world import link
from tests.roster_world import client_of, confirm, preview
from tests.site.classroom import ask, markdown, sit
from tests.world import COURSE_SITE, agree, read, run_jobs, start_visit

NAME, ADDRESS, NUMBER, CODE, PASSWORD = (
    "Zebulon Quartz",
    "zq77@uni.example",
    "8675309123",
    "zq4242",
    "jam tomorrow",
)
MARKS = ("Zebulon", "Quartz", "zq77", NUMBER, CODE, "918273645")
GREETING = Block(text_hash=918273645, words=3)
NOTES = [Block(text_hash=11 * n, words=40) for n in range(1, 4)]
OTHERS = {"Ottoline Vane": "ovane", "Perpetua Wick": "pwick"}
IAS = b"RECTANGLE\t1\t100\t100\t200\t140\tone\nRECTANGLE\t2\t200\t100\t300\t140\ttwo\n"


def eyelink(code):
    """As Experiment Builder writes it, with word boxes of the participant's own."""
    samples = "\n".join(f"{1000 + 2 * n}\t{150 + 100 * (n // 100)}.0\t120.0\t900.0\t..." for n in range(200))
    return (
        f"** CONVERTED FROM {code}.edf\nMSG\t999 TRIALID 1\nSTART\t1000 \tRIGHT\tSAMPLES\tEVENTS\n"
        "SAMPLES\tGAZE\tRIGHT\tRATE\t500.00\tTRACKING\tCR\tFILTER\t2\n"
        f"MSG\t1000 !V IAREA FILE ../../runtime/dataviewer/{code}/aoi/IA_1.ias\n{samples}\n"
        "END\t1400 \tSAMPLES\tEVENTS\tRES\t35.00\t35.00\nMSG\t1401 TRIAL_RESULT 0\n"
    ).encode()


def eyelink_folders(*codes):
    files = {}
    for code in codes:
        files[f"results/{code}/{code}.asc"] = eyelink(code)
        files[f"results/{code}/warning.log"] = f"Session of {code}".encode()
        files[f"runtime/dataviewer/{code}/aoi/IA_1.ias"] = IAS
    return files


def import_scores(owner, people):
    table = sheets.open_table("\n".join(["who,Exam", *(f"{who},{50 + len(who)}" for who in people)]).encode())
    sheets.import_table(Place(owner), "exam.csv", table, sheets.Columns("who", label="Exam"), save=True)


def full_world(world, with_subject=True):
    """Without him, everyone else does exactly the same."""
    course = create_course("Optics", world.instructor.person)
    course.offers_gaze = True
    course.save()
    course.sites.create(origin=COURSE_SITE)
    page = publish(course, "Lenses", markdown(["tides", "comets", "reefs"])).page
    ask(page, "comets")
    lines = [
        f"{name},{login}@uni.example,{7000 + len(name) + n},A,11"
        for n, (name, login) in enumerate(OTHERS.items())
    ]
    lines += [f"{NAME},{ADDRESS},{NUMBER},A,19.25"] * with_subject
    class_list = "\n".join(["Name,Email,Student ID,Section,Essay /20", *lines])
    confirm(preview(world.instructor, course, class_list))
    made = SimpleNamespace(course=course, page=page, study=new_study(world))
    made.others = list(course.enrolments.filter(person__name__in=OTHERS).order_by("person__name"))
    made.notes = course.pages.create(origin=COURSE_SITE, path="/notes")
    for seed, other in enumerate(made.others):
        read(other, page, seed=seed)
        read(other, made.notes, NOTES, seed=seed)
        sit(other, page, 4, True)
    codes = ["ov1", "pw2", *[CODE] * with_subject]
    add(
        made.study,
        {"words.csv": word_table("one", "two", "three"), "all.zip": zipped(eyelink_folders(*codes))},
    )
    add_mapped(made.study, *codes)
    add(made.study, {"oxygen.csv": haemoglobin_table(*codes)})
    table = made.study.uploads.get(path="oxygen.csv")
    remember_mapping(table, "nirs", table.table["nirs_proposal"] | {"unit": "mM"})
    run_jobs()
    import_scores(made.study, codes)
    if with_subject:
        _add_subject(world, made)
    import_scores(course, [*OTHERS, *[NAME] * with_subject])
    run_jobs()
    return made


def _add_subject(world, made):
    made.user = User.objects.create_user(ADDRESS, NAME)
    made.user.set_password(PASSWORD)
    made.user.save()
    made.user.emailaddress_set.create(email=ADDRESS)
    replace_api_token(made.user)
    connect(Entry.objects.get(address=ADDRESS), made.user)
    made.student = student = agree(made.course.enrolments.get(person=made.user.person))
    enrol(world.other_course, made.user.person, Role.STUDENT)
    record_choice(student, Purpose.GAZE, True)
    reading = simulate_reading(
        [block.as_seen() for block in made.page.blocks.order_by("pk")], Habit.CAREFUL, 7
    )
    ingest(
        start_visit(student, made.page.path, settings.SITE_URL),
        map(encode_batch, with_webcam(reading, 0, 60)),
    )
    read(student, made.notes, [GREETING, *NOTES], seed=8)
    read(student, made.course.pages.create(origin=COURSE_SITE, path="/marks/zq77"), NOTES[:1])
    sit(student, made.page, 2, False)
    link(made.study.participants.get(code=CODE), student, is_shared=True)
    ask_for_link(ADDRESS, "")
    client_of(made.user)  # A session on another computer


def download(client, url=None):
    response = client.post(url or reverse("privacy:own"), {"download": ""})
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def opened(data):
    """The bytes, with those of all that is zipped within them, also as NumPy stores text."""
    found = data + data.replace(b"\0", b"")
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            found += b"".join(opened(archive.read(name)) for name in archive.namelist())
    return found


def everything_stored(study):
    """The content of every table, and of the study's folder in storage."""
    stored = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            cells = [cell for row in cursor.fetchall() for cell in row]
            stored[table] = b"\n".join(
                opened(bytes(cell)) if isinstance(cell, bytes | memoryview) else str(cell).encode()
                for cell in cells
            )
    files = Path(settings.MEDIA_ROOT, "studies", str(study.pk)).glob("*")
    return stored | {f"file {path.name}": opened(path.read_bytes()) for path in files}


def holding(contents, marks):
    return sorted(name for name, data in contents.items() if any(mark.encode() in data for mark in marks))
