import base64
import io
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from analytics.documents.document import Pictures, count_words
from analytics.documents.flow import flowing_document
from analytics.errors import InputError
from analytics.visit import BlockKind

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def word_file(body):
    return zipped({"word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"})


def word_paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def kinds(document):
    return [block.kind.name.lower() for block in document.blocks]


def test_a_word_file_gives_its_blocks_and_says_what_was_left_out(converted):
    cells = "".join(f"<w:tc>{word_paragraph(text)}</w:tc>" for text in ("Low", "High"))
    table = f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    body = word_paragraph("Tides", "Heading1") + word_paragraph("1 &lt; 2") + table + "<w:p><m:oMath/></w:p>"
    document = converted(word_file(body), "TIDES.DOCX")
    assert (document.title, document.texts) == ("Tides", ["Tides", "1 < 2", "Low High"])
    assert kinds(document) == ["heading", "paragraph", "table"]
    assert "equations were left out" in document.notes[0]


def test_markdown_blocks_never_nest(converted):
    document = converted(
        "---\ntitle: x\n---\n# A\n\n- b\n  - c\n\n> d\n\n```\ne\n```\n\n|f|\n|-|\n|g|", "a.md"
    )
    assert document.texts == ["A", "b", "c", "d", "e", "f g"]
    assert kinds(document) == ["heading", "list_item", "list_item", "paragraph", "code", "table"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("between", ["\n", "\r\n", "\n\n", "\r\n\r\n\t"])
def test_plain_text_reads_alike_however_it_was_saved(converted, encoding, between):
    paragraphs = ["The café opens at nine, and we read there.", "Type <b> for bold."]
    assert converted(between.join(paragraphs).encode(encoding), "a.txt").texts == paragraphs


def test_old_html_without_paragraphs_is_split_sensibly(converted):
    html = "<title>T</title><nav>Home</nav><table><tr><td><h1>A</h1>b<br>c<br> <br>d<p hidden>key</table>"
    assert converted(html, "a.html").texts == ["A", "b c", "d"]


def test_nothing_that_runs_or_loads_is_left(converted):
    html = """<script>go()</script><style>p {color: red}</style><link rel=stylesheet href=/a.css>
    <p onclick="go()" style="background: url(/a.png)" class=top data-readsense-block=mine>Words
    <a href="javascript:go()">one</a> <a href="data:text/html,x">two</a> <a href=/accounts/>three</a>
    <img src="https://pictures.example/a.png" alt="A cat" onerror="go()"></p>
    <iframe src=/a></iframe><svg onload="go()"></svg><form action=/a><input name=b></form>"""
    document = converted(html, "a.html")
    assert document.texts == ["Words one two three [Picture: A cat]"]
    assert set(re.findall(r"<(\w+)", document.html)) == {"div", "p", "a", "span"}
    assert set(re.findall(r'([\w-]+)="', document.html)) == {
        "class",
        "dir",
        "id",
        "data-readsense-block",
        "rel",
    }
    assert "1 of its pictures could not be kept" in document.notes[0]


def test_an_embedded_picture_becomes_a_figure_and_a_file(converted, tmp_path):
    file = io.BytesIO()
    Image.new("RGB", (3200, 100), "teal").save(file, "PNG")
    document = converted(
        f"![Sea](data:image/png;base64,{base64.b64encode(file.getvalue()).decode()})", "a.md"
    )
    (kept,) = tmp_path.glob("*.webp")
    assert (document.blocks[0].kind, document.texts) == (BlockKind.FIGURE, ["Sea"])
    assert f'src="/pictures/{kept.name}" alt="Sea" width="1600" height="50"' in document.html


def test_a_footnote_link_still_leads_to_its_note(converted):
    html = converted('<p>See <a href="#content">1</a><p id=content>Note', "a.html").html
    assert 'href="#in-content"' in html
    assert 'id="in-content"' in html


TAGS = "p div li ul table tr td h2 b a pre figure blockquote math mi".split()
PIECES = st.sampled_from(
    ["word ", "<br>", "<hr>", *(f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/"))]
)


@given(st.lists(PIECES, max_size=40))
def test_any_mark_up_has_each_word_in_exactly_one_block(pieces):
    document = flowing_document("word " + "".join(pieces), Pictures(None, ""))
    assert sum(block.words for block in document.blocks) == pieces.count("word ") + 1
    assert len({block.author_id for block in document.blocks}) == len(document.blocks)


def test_words_are_counted_in_any_script():
    assert [count_words(text) for text in ("two words", "שתי מילים", "随机样本 and R")] == [2, 2, 4]


OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "a.docx", "protected by a password"),
        (OLD_OFFICE, "a.doc", "old Office format"),
        (word_file(word_paragraph("Cut"))[:60], "a.docx", "damaged or cut short"),
        (word_file("<w:p>"), "a.docx", "damaged or cut short"),
        (word_file(""), "a.docx", "no text"),
        (zipped({"ppt/presentation.xml": ""}), "a.pptx", "not a Word document"),
        (b"\x89PNG\r\n", "a.png", "kind of file cannot be read"),
        ("<div>" * 50_000, "a.html", "nested more than 200 deep"),
        ("<b>" * 300 + "x", "a.html", "nested more than 200 deep"),
        ("<p>x" * 5001, "a.html", "more than 5,000 paragraphs"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_names_the_cause(converted, content, name, cause):
    with pytest.raises(InputError, match=cause):
        converted(content, name)
