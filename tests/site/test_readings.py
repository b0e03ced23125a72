import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from readsense_site.readings import forms, uploads
from readsense_site.readings.models import Reading, Upload
from readsense_site.readings.publishing import publish, revise
from readsense_site.results.reports.page import class_report, page_summary
from tests.world import publish_reading, read, run_jobs

TEXT = "# Tides\n\nThe moon pulls the sea.\n\nThe sun pulls less.\n\nBays make tides higher."


@pytest.fixture
def staff(client, world):
    client.force_login(world.instructor)
    return client


def add(staff, world, **fields):
    return staff.post(reverse("readings:list", args=[world.course.pk]), fields, follow=True)


def edit_url(reading):
    return reverse("readings:edit", args=[reading.page.course_id, reading.pk])


def test_pasted_text_waits_for_a_job_and_then_has_a_link(staff, world):
    assert "<progress" in add(staff, world, text=TEXT).text
    assert not Reading.objects.exists()
    run_jobs()
    reading = Reading.objects.get()
    page = staff.get(reverse("readings:list", args=[world.course.pk])).text
    assert (str(reading), reading.versions.get().words) == ("Tides", 14)
    assert reading.share_link in page
    assert "<progress" not in page


def test_a_broken_file_names_the_cause_and_makes_no_reading(staff, world):
    add(staff, world, file=SimpleUploadedFile("notes.pdf", b"%PDF-1.7 and no more"))
    run_jobs()
    assert "damaged or cut short" in staff.get(reverse("readings:list", args=[world.course.pk])).text
    assert not world.course.pages.exists()


def test_the_form_wants_one_source_within_the_limit(staff, world, monkeypatch):
    monkeypatch.setattr(forms, "MAX_FILE_BYTES", 3)
    assert "Choose a file or paste text" in add(staff, world, title="A").text
    assert "not both" in add(staff, world, text="A", file=SimpleUploadedFile("a.md", b"B")).text
    assert "errorlist" in add(staff, world, file=SimpleUploadedFile("a.md", b"Four")).text
    assert not Upload.objects.exists()


def test_an_edit_keeps_the_results_of_unchanged_paragraphs(staff, world):
    reading = publish(world.course, "Tides", TEXT)
    read(world.enrolment, reading.page)
    run_jobs()

    def dwell_s():
        return {
            row.text: row.dwell_s
            for row in class_report(page_summary(reading.page, world.staff), world.staff).blocks
        }

    before = dwell_s()
    staff.post(
        edit_url(reading),
        {"text": TEXT.replace("The moon pulls the sea.", "Twice a day.\n\nIt is the moon.")},
    )
    run_jobs()
    first, second = reading.versions.all()
    assert (first.number, second.number) == (1, 2)
    assert first.published_at < second.published_at
    assert second.block_ids[-2:] == first.block_ids[-2:]
    assert first.blocks()[1].text == "The moon pulls the sea."
    assert dwell_s()["Bays make tides higher."] == before["Bays make tides higher."] > 0
    assert "3 passages kept, 2 new, 1 gone" in staff.get(edit_url(reading)).text


def test_a_failed_replacement_leaves_the_reading_as_it_was(staff, world):
    reading = publish(world.course, "Tides", TEXT)
    staff.post(
        edit_url(reading),
        {"text": TEXT.replace("\n", "\r\n"), "file": SimpleUploadedFile("b.docx", b"PK\3\4")},
    )
    run_jobs()
    assert "damaged or cut short" in staff.get(edit_url(reading)).text
    assert Reading.objects.get().html == reading.html


def test_a_link_to_a_paragraph_outlives_an_edit(staff, world):
    reading = publish(world.course, "Tides", TEXT)
    path, element_id = Reading.url_of(reading.versions.get().blocks()[2]).split("#")
    revise(reading, f"Preface.\n\n{TEXT}")
    assert f'id="{element_id}" data-readsense-block="{element_id}" dir="ltr">The sun' in staff.get(path).text


def test_the_link_takes_a_newcomer_through_sign_up_and_joining_to_the_reading(client, world):
    reading = publish(world.course, "Tides", TEXT)
    join = client.get(reading.share_link, follow=True).redirect_chain[-1][0]
    details = {"name": "Ada", "email": "ada@example.org", "password1": "a long pass phrase", "next": join}
    assert client.post(reverse("account_signup"), details).url == join
    assert "The sun pulls less." in client.post(join, follow=True).text


def test_after_the_join_link_is_replaced_an_old_link_serves_members_only(client, world):
    link = publish(world.course, "Tides", TEXT).share_link
    world.course.join_code = "replaced"
    world.course.save()
    assert client.get(link).url.startswith(reverse("account_login"))
    client.force_login(world.stranger)
    assert client.get(link).status_code == 404
    client.force_login(world.student)
    assert "data-token" in client.get(link, follow=True).text


def test_joining_leads_only_to_our_own_pages(client, world):
    client.force_login(world.stranger)
    join = reverse("courses:join", args=[world.course.join_code], query={"next": "//elsewhere.example/"})
    assert client.post(join).url == reverse("dashboards:course", args=[world.course.pk])


def test_deleting_a_reading_takes_its_files_topics_and_results(
    staff, settings, world, django_capture_on_commit_callbacks
):
    page = publish_reading(world.course)
    read(world.enrolment, page)
    run_jobs()
    directory = settings.MEDIA_ROOT / page.reading.versions.get().directory
    assert world.course.summaries.get().readers == 1
    with django_capture_on_commit_callbacks(execute=True):
        staff.post(reverse("readings:delete", args=[world.course.pk, page.pk]))
    run_jobs()
    assert not directory.exists()
    assert not world.course.topics.exists()
    assert world.course.summaries.get().readers == 0


def test_an_upload_that_is_cancelled_during_its_job_is_not_published(world):
    upload = uploads.submit(world.course, SimpleUploadedFile("a.md", TEXT.encode()))
    Upload.objects.all().delete()
    uploads.convert(upload)
    assert not Reading.objects.exists()
