import gzip

import numpy as np
import pytest
import xlsxwriter

from analytics.errors import InputError
from analytics.formats.table import read_table
from analytics.models import feature_dataset

ROWS = [["Name", "Score", "Note"], ["Søren Åkerlind", "1.5", "good, really"], ["Zoë", "", "très bien"]]


def write(tmp_path, content):
    path = tmp_path / "table"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_text(separator, decimal="."):
    return "".join(
        separator.join(f'"{c}"' if separator in c else c for c in row) + "\r\n" for row in ROWS
    ).replace("1.5", f"1{decimal}5")


def assert_is_the_table(table):
    assert table.text("name").to_list() == ["Søren Åkerlind", "Zoë"]
    assert table.text("NOTE").to_list() == ["good, really", "très bien"]
    np.testing.assert_array_equal(table.numbers("score"), [1.5, np.nan])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), ("\t", ","), ("|", ".")])
@pytest.mark.parametrize("title", ["", "Results, autumn term\r\n\r\n"])
def test_every_way_of_saving_gives_the_same_table(tmp_path, encoding, separator, decimal, title):
    text = title + as_text(separator, decimal) + f"{separator * 2}\r\n\r\n"
    assert_is_the_table(read_table(write(tmp_path, text.encode(encoding))))


def test_gzip_is_recognised_from_content(tmp_path):
    assert_is_the_table(read_table(write(tmp_path, gzip.compress(as_text(",").encode()))))


def test_a_workbook_is_read_from_its_largest_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book", {"strings_to_numbers": True}) as book:
        book.add_worksheet().write(0, 0, "Read me")
        sheet = book.add_worksheet()
        sheet.write(0, 1, "Results")
        for index, row in enumerate(ROWS, 2):
            sheet.write_row(index, 1, row)
    assert_is_the_table(read_table(tmp_path / "book"))


def test_unescaped_quote_marks_do_not_swallow_cells(tmp_path):
    table = read_table(write(tmp_path, '"a"\t"b"\t"c"\n"""\t1\t"""\n"x"\t2\t"\n'))
    assert table.frame.rows() == [('"', "1", '"'), ("x", "2", '"')]


def test_a_quoted_cell_may_span_lines(tmp_path):
    table = read_table(write(tmp_path, 'a,"b\nc"\n1,"two\nlines"\n2,x\n'))
    assert table.columns == ["a", "b\nc"]
    assert table.frame.rows() == [("1", "two\nlines"), ("2", "x")]


def test_repeated_and_empty_names_are_told_apart(tmp_path):
    assert read_table(write(tmp_path, ",a,a\n1,2,3\n4,5,6\n")).columns == ["column 1", "a", "a (2)"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1.234,5;0\n", 1234.5),
        ('a,b\n"1,234",0.5\n', 1234),
        ("a;b\n1,234;0,5\n", 1.234),
        ("a;b\n1.234;0,5\n", 1234),
        ("a;b\n1 234;1\n", 1234),
        ("a;b\n－１２．５;1\n", -12.5),
        ('a,b\n"1,234,567",1\n', 1234567),
    ],
)
def test_other_cells_settle_what_a_mark_means(tmp_path, text, expected):
    assert read_table(write(tmp_path, text)).numbers("a")[0] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\n1,234;1\n", "Row 2 of column “a” holds “1,234”, which may or may not"),
        ("a;b\n659;1\n1.508;1\n", "Row 3 .* thousands mark"),
        ("a,b\n1,2\n\nfive,6\n", "Row 4 of column “a” holds “five”"),
        ("a,b\n1,2\n1,2\n3,4,5\n", "Row 4 has 3 cells"),
        ('a,b\n"1\n3,4\n', "quote mark"),
        ("b,c\n1,2\n", "no column “a”"),
        ("\n \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0", "not text"),
        (b"PK\x03\x04 and no more", "not an Excel workbook"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-6], "cut short"),
        (gzip.compress(b"\n" * 2**24, mtime=0), "unpacks to more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_tables_are_refused_with_their_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(write(tmp_path, content)).numbers("a")


def test_repeated_headers_and_a_last_row_of_totals_are_not_data(tmp_path):
    table = read_table(write(tmp_path, "who,n\nann,1\nwho,n\nben,2\nTotal,3\n\n"))
    assert table.frame.rows() == [("ann", "1"), ("ben", "2")]


def test_a_code_typed_in_another_case_is_the_same_person(tmp_path):
    table = read_table(write(tmp_path, "participant,fixations\nP01,70\nP02,80\np01,90\nＰ０２,60\n"))
    assert {code: list(rows.numbers("fixations")) for code, rows in table.groups("participant").items()} == {
        "P01": [70, 90],
        "P02": [80, 60],
    }
    assert feature_dataset(table).people.tolist() == ["P01", "P02", "P01", "P02"]


def test_a_stray_far_cell_is_refused_before_it_takes_all_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD4000", "stray")
    with pytest.raises(InputError, match="spans more than"):
        read_table(tmp_path / "book")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("ENCODING TEST ÄÖÜ", "utf-8"),
        ("Ã©ĖŃ ųßé", "utf-8"),
        ("ÄÖÜ ẞ", "utf-8"),
        ("Zoë", "cp1252"),
        *((name, "cp1252") for name in ("Müller", "José", "Chloé", "François", "Núñez", "Søren")),
        ("王伟和李娜", "gb18030"),
        ("Inês", "cp1252"),
    ],
)
def test_a_few_letters_are_enough_to_keep_a_name(tmp_path, name, encoding):
    assert read_table(write(tmp_path, f"a,b\n{name},1\n".encode(encoding))).text("a")[0] == name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_second_byte_order_mark_is_no_part_of_a_name(tmp_path, encoding):
    assert read_table(write(tmp_path, '\ufeff"a","b"\n1,2\n'.encode(encoding))).columns == ["a", "b"]


@pytest.mark.parametrize("name", ["*", "^a$", "^.*$"])
def test_a_column_name_is_never_taken_for_a_pattern(tmp_path, name):
    (path := tmp_path / "a.csv").write_text(f"a,{name}\n1,2\n3,4\n")
    table = read_table(path)
    assert (table.header[1], table.text(name).to_list(), list(table.numbers(name))) == (
        name,
        ["2", "4"],
        [2, 4],
    )


def test_a_refusal_stays_one_short_line_whatever_it_quotes(tmp_path):
    (path := tmp_path / "a.csv").write_text(f'a,"b\n\x1b{"c" * 9000}"\n1,2\n3,x\n')
    table = read_table(path)
    with pytest.raises(InputError, match=r"\ARow 3 of column “b c{1,500}…c{1,500}” holds “x”"):
        table.numbers(table.columns[1])
