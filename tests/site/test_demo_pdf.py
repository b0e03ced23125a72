from django.conf import settings

from readsense_site.demo.course import host


def test_the_demos_pdf_has_the_paragraphs_of_its_markdown(world):
    markdown = (settings.PACKAGE_DIR / "demo/readings/2-causes.md").read_text("utf-8")
    printed, plain = (host(world.course, markdown, as_pdf).reading.versions.get() for as_pdf in (True, False))
    assert printed.sheets > 0
    assert [block.text.removeprefix("• ") for block in printed.blocks()] == [
        block.text for block in plain.blocks()
    ]
