import io

import pypdfium2 as pdfium
import pytest
from PIL import Image

from analytics.documents.pdf import conversion
from analytics.errors import InputError
from analytics.visit import BlockKind
from benchmarks.readings.samples import book, printed, sentences

PARAGRAPHS = [sentences(2 + seed % 4, seed) for seed in range(8)]
HEBREW = (
    "המדגם הוא חלק קטן מן האוכלוסייה, והוא נבחר באקראי (בשנת 2024) בעזרת התוכנה Open Stats כדי למנוע הטיה. "
)
ARABIC = (
    "العينة جزء صغير من المجتمع، ويتم اختيارها بطريقة عشوائية لا تميل إلى أحد من بين 150 طالبا في الجامعة. "
)
CHINESE = "样本是总体的一小部分，我们用随机的方法选出样本，以免结果产生偏差。"


def html(paragraphs):
    return "".join(f"<p>{text}</p>" for text in paragraphs)


def hand_made(*lines, trailer=""):
    """A page that draws each (x, y, text) in the order given."""
    drawing = "".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in lines)
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(drawing)}>> stream\n{drawing}endstream endobj
trailer <</Root 1 0 R{trailer}>>
%%EOF"""


def saved(pdf):
    file = io.BytesIO()
    pdf.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "css",
    [
        "",
        "p {margin: 0; text-indent: 1.5em; text-align: justify}",
        "p {margin: 0; text-indent: 3em; line-height: 2.2}",
        "main {columns: 2; gap: 1em; text-align: justify} p {break-inside: avoid}",
        "main {columns: 3; font: 9pt sans-serif} p {break-inside: avoid}",
    ],
    ids=["spaced", "indented", "double-spaced", "two columns", "three columns"],
)
def test_blocks_are_the_paragraphs_in_reading_order(browser, converted, css):
    document = converted(printed(browser, f"<h1>On sampling</h1><main>{html(PARAGRAPHS[:7])}</main>", css))
    assert document.texts == ["On sampling", *PARAGRAPHS[:7]]
    assert [block.kind for block in document.blocks] == [BlockKind.HEADING] + [BlockKind.PARAGRAPH] * 7
    assert [block.words for block in document.blocks] == [len(text.split()) for text in document.texts]


def test_columns_that_are_drawn_row_by_row_are_read_one_after_the_other(converted):
    left = [f"left column words that fill line {row}" for row in range(5)]
    right = [f"right column words that fill line {row}" for row in range(5)]
    rows = [(x, 600 - 12 * row, side[row]) for row in range(5) for x, side in ((80, left), (320, right))]
    assert converted(hand_made(*rows)).texts == [" ".join(left), " ".join(right)]


def test_a_word_that_is_broken_at_a_line_end_is_one_word(converted):
    document = converted(hand_made((80, 600, "A random sam-"), (80, 588, "ple is a fair one.")))
    assert (document.texts, document.blocks[0].words) == (["A random sample is a fair one."], 7)


@pytest.mark.parametrize("sentence", [HEBREW, ARABIC], ids=["Hebrew", "Arabic"])
@pytest.mark.parametrize("css", ["", "main {columns: 2} p {break-inside: avoid}"], ids=["one column", "two"])
def test_right_to_left_text_comes_out_as_it_was_written(browser, converted, sentence, css):
    paragraphs = [(sentence * count).strip() for count in (3, 2, 4)]
    document = converted(printed(browser, f"<main dir=rtl>{html(paragraphs)}</main>", css))
    assert document.texts == paragraphs
    assert document.html.count('dir="rtl"') == 3


@pytest.mark.parametrize(
    "css",
    ["", "p {margin: 0; text-indent: 2em}", "html {writing-mode: vertical-rl}"],
    ids=["spaced", "indented", "vertical"],
)
def test_chinese_gains_no_spaces_and_counts_two_characters_as_a_word(browser, converted, css):
    paragraphs = [CHINESE * count for count in (4, 2, 6)]
    document = converted(printed(browser, f"<main lang=zh>{html(paragraphs)}</main>", css))
    assert document.texts == paragraphs
    assert [block.words for block in document.blocks] == [60, 30, 90]
    assert document.html.count('lang="zh"') == 3


def test_running_heads_and_page_numbers_are_not_blocks_and_progress_is_told(browser, converted, tmp_path):
    shares = []
    document = converted(book(browser, 4), progress=shares.append)
    assert document.texts == ["Chapter 1", *(sentences(5, seed) for seed in range(32))]
    assert shares == [0.25, 0.5, 0.75, 1]
    assert len(list(tmp_path.glob("page-*.webp"))) == document.sheets == 4


def test_a_paragraph_keeps_its_id_in_another_layout_or_format(browser, converted):
    def ids(*arguments):
        return [block.author_id for block in converted(*arguments).blocks]

    first = ids(printed(browser, html(PARAGRAPHS[:3])))
    assert ids(printed(browser, html(["New.", *PARAGRAPHS[:3]]), "p {width: 20em}"))[1:] == first
    assert ids("\n\n".join(PARAGRAPHS[:3]), "a.md") == first


def test_a_drawing_with_its_labels_is_one_figure_and_a_tinted_box_is_text(browser, converted):
    chart = '<svg><path d="M9 9V140H290L150 50" fill=teal /><text x=99 y=99>Mean</text></svg>'
    body = f'<p>{PARAGRAPHS[0]}</p>{chart}<p style="background: #eee; padding: 2em">{PARAGRAPHS[1]}</p>'
    document = converted(printed(browser, body))
    assert document.texts == [PARAGRAPHS[0], "Figure on page 1", PARAGRAPHS[1]]
    assert document.blocks[1].kind == BlockKind.FIGURE


def test_a_turned_page_has_the_same_paragraphs(browser, converted):
    pdf = pdfium.PdfDocument(printed(browser, html(PARAGRAPHS[:2])))
    pdf[0].set_rotation(90)
    document = converted(saved(pdf))
    assert document.texts == PARAGRAPHS[:2]
    assert "--turns:1" in document.html


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_text_that_is_drawn_sideways_has_the_same_paragraphs(browser, converted, turns):
    css = f"main {{width: 600px; height: 600px; rotate: {90 * turns}deg}}"
    document = converted(printed(browser, f"<main>{html(PARAGRAPHS[:3])}</main>", css))
    assert document.texts == PARAGRAPHS[:3]
    assert f"--turns:{turns}" in document.html


def test_a_stamp_in_the_margin_and_a_watermark_are_not_read(browser, converted):
    marks = (
        '<div style="top: 20em; rotate: -90deg">Preprint 2401</div><div style="rotate: -40deg">DRAFT</div>'
    )
    css = "div {position: fixed; font-size: 20pt}"
    assert converted(printed(browser, html(PARAGRAPHS[:3]) + marks, css)).texts == PARAGRAPHS[:3]


def test_a_scan_is_tracked_by_page_and_says_so(browser, converted):
    pages = [page.render().to_pil() for page in pdfium.PdfDocument(book(browser, 2))]
    file = io.BytesIO()
    pages[0].save(file, "PDF", save_all=True, append_images=[Image.new("RGB", (600, 800), "white"), pages[1]])
    document = converted(file.getvalue())
    assert document.texts == ["Page 1", "Page 3"]
    assert document.notes[0].startswith("This PDF is a scan with no text, so it is tracked by page")


def test_past_the_snippets_limit_neighbours_share_a_block_and_no_word_is_lost(
    browser, converted, monkeypatch
):
    monkeypatch.setattr(conversion, "MAX_BLOCKS", 5)
    document = converted(printed(browser, html(PARAGRAPHS)))
    assert len(document.blocks) == 5
    assert " ".join(document.texts) == " ".join(PARAGRAPHS)
    assert "tracked together" in document.notes[0]


def test_text_stays_text(converted):
    assert "&lt;script&gt;" in converted(hand_made((80, 600, "<script>go</script>"))).html


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (hand_made((80, 600, "Secret"), trailer=LOCK), "protected by a password"),
        (
            hand_made((80, 600, "Secret"), trailer=LOCK.replace("Standard", "EBX_HANDLER")),
            "rights management",
        ),
        (hand_made()[:90], "damaged or cut short"),
        (hand_made(), "blank"),
        ("<html>Please sign in", "damaged or of another kind"),
        ("", "empty"),
    ],
    ids=lambda value: value[:12],
)
def test_a_pdf_that_cannot_be_used_names_the_cause(converted, content, cause):
    with pytest.raises(InputError, match=cause):
        converted(content)


def test_too_many_pages_are_refused(converted):
    pdf = pdfium.PdfDocument.new()
    for _ in range(1001):
        pdf.new_page(100, 100)
    with pytest.raises(InputError, match="1,001 pages, and the limit is 1,000"):
        converted(saved(pdf))
