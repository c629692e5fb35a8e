import gzip
import io
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whybox import InputError, read_table
from whybox.datasets.reading.limits import Limits
from whybox.datasets.reading.options import AmbiguityError, ReadOptions
from whybox.datasets.reading.table import parse_table

CLEAN = pd.DataFrame(
    {
        "größe °C": [1.5, -2.25, np.nan, 1234.5, 0.125, 7.0],
        "count": [3, 1500, 7, 12, 0, 25],
        "town": ["Zürich", "Ayr, North", "Malmö", None, "Zürich", "Malmö"],
        "day": pd.to_datetime(["2024-01-15", "2024-02-03", "2024-03-28", None, "2023-12-01", "2024-06-07"]),
        "member": [True, False, True, True, False, False],
        "label": ["yes", "no", "no", "yes", "no", "yes"],
    }
).astype({"day": "datetime64[us]"})


def text(**options):
    return CLEAN.to_csv(**{"index": False, "lineterminator": "\n", **options})


def with_line(position, line):
    lines = text().splitlines()
    return "\n".join([*lines[:position], line, *lines[position:]]) + "\n"


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


CELLS = [list(CLEAN), *CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist()]


def read(content, name="table.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    return parse_table(data, name, ReadOptions(**options))


SAVED = {
    "clean": (text(), "as dates"),
    "tabs": (text(sep="\t"), "tabs"),
    "bars": (text(sep="|"), "bars"),
    "decimal commas": (text(sep=";", decimal=","), "decimal commas"),
    "quoted decimal commas": (text(decimal=","), "decimal commas"),
    "thousands": (text().replace("1234.5", '"1,234.5"').replace("1500", '"1,500"'), "thousands"),
    "german thousands": (text(sep=";", decimal=",").replace("1500", "1.500"), "thousands"),
    "sep line": ("sep=;\n" + text(sep=";"), "semicolons"),
    "windows": (text(lineterminator="\r\n").encode("cp1252"), "1252"),
    "end mark of DOS": (text() + "\x1a", "under the table"),
    "old mac": (text(lineterminator="\r"), ""),
    "utf-8 with a mark": (text().encode("utf-8-sig"), ""),
    "utf-16": (text(sep="\t").encode("utf-16"), "UTF-16"),
    "gzip": (gzip.compress(text().encode()), ""),
    "all quoted": (text(quoting=1), ""),
    "title": ("Survey, spring 2024\n\n" + text(), "1 line above the table"),
    "padded title": ("Survey,,,,,\nSaved:,2024-05-01,,,,\n,,,,,\n" + text(), "2 lines above the table"),
    "title over semicolons": ("Survey, north, 2024\n" + text(sep=";", decimal=","), "above the table"),
    "units": (with_line(1, "m,pieces,,date,,"), "line 2, a second header"),
    "units as dashes": (with_line(1, "m,-,,-,,"), "line 2, a second header"),
    "empty rows": (with_line(3, "\n,,,,,"), "2 empty lines: line 4, 5"),
    "comment": (with_line(3, "# checked"), "1 comment: line 4"),
    "repeated header": (with_line(3, ",".join(CLEAN)), "1 repeated header: line 4"),
    "total": (text() + "Total,1547,,,,\n", "from line 8: 'Total'"),
    "total and average": (text() + "Total,1547,,,,\nAverage,257.8,,,,\n", "2 lines of totals"),
    "statistics": (text() + "Min,0,,,,\nMax:,1500,,,,\nStd. dev,608,,,,\n", "3 lines of totals"),
    "total in words": (text() + "Total count,1547,,,,\n", "from line 8: 'Total count'"),
    "total further in": (text() + ",Mittelwert,,,3,\n", "from line 8: 'Mittelwert'"),
    "workbook with totals": (workbook(A=[*CELLS, ["Total", 1547], ["Average", 257.8]]), "2 lines of totals"),
    "footnote": (text() + "\nSource: a survey\n", "from line 9"),
    "padded": (text(sep=";").replace(";", " ; "), "spaces around values"),
    "question marks": (text(na_rep="?"), "'?' (3)"),
    "NA": (text(na_rep="NA"), "'NA' (3)"),
    "index": (text(index=True), "only numbers the rows"),
    "index saved twice": (text(index=True, index_label="Unnamed: 0"), "only numbers the rows"),
    "index as R writes it": (text(index=True, index_label=False), "only numbers the rows"),
    "trailing separator": (text().replace("\n", ",\n"), "1 empty column"),
    "day first": (text(date_format="%d/%m/%Y"), "day first"),
    "month first": (text(date_format="%m/%d/%y"), "month first"),
    "month names": (text(date_format="%d %b %Y"), "as dates"),
    "workbook": (workbook(Data=CELLS), "as dates"),
    "workbook with a title": (workbook(Data=[["Survey"], [], *([None, *row] for row in CELLS)]), "above"),
    "workbook with a cover": (workbook(Cover=[["Read me"]], Data=CELLS), "'Data', and not 'Cover'"),
    "parquet": (CLEAN.to_parquet(), ""),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_is_the_same_however_it_was_saved(form):
    content, note = SAVED[form]
    reading = read(content)
    pd.testing.assert_frame_equal(reading.table, CLEAN)
    assert note in " ".join(reading.notes)


def test_a_file_without_a_header_keeps_its_first_row():
    reading = read(text(header=False))
    pd.testing.assert_frame_equal(reading.table, CLEAN.set_axis([f"x{n}" for n in range(6)], axis=1))
    assert "no header" in reading.notes[0]
    assert read("red,S\nblue,L\nred,L\nblue,S\n").table.shape == (4, 2)
    assert read("1,2\n3,4\n5,6\n", header=True).table.to_dict("list") == {"1": [3, 5], "2": [4, 6]}


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021", "a,1,b"])
def test_numbers_can_be_names(header):
    assert list(read(f"{header}\n5,3,8\n2,9,4\n7,7,1\n").table) == header.split(",")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,200.50", "($3.00)", "-$4"], [1200.5, -3, -4]),
        (["5%", "12.5 %", "−1%"], [5, 12.5, -1]),
        (["1 234,5", "1e3", "-"], [1234.5, 1000, None]),
        (["6.25-", "7", "1-"], [-6.25, 7, -1]),
        (["１２", "－３．５", "4"], [12, -3.5, 4]),
        (["٣", "1", "2"], ["٣", "1", "2"]),
        (["1'000", "+2", "3"], [1000, 2, 3]),
        (["0.1", "0.30000000000000004", "1e-300"], [0.1, 0.1 + 0.2, 1e-300]),
        (["9007199254740993", "1", "2"], [2**53 + 1, 1, 2]),
        (["01234", "90210", "10001"], ["01234", "90210", "10001"]),
        (["None", "Some", "unknown"], ["None", "Some", "unknown"]),
        (["NA", "DE", "FR", "US"], ["NA", "DE", "FR", "US"]),
        (["TRUE", "false", ""], [True, False, None]),
        (["1.2.3", "10.0.0.1", "2.0"], ["1.2.3", "10.0.0.1", "2.0"]),
        (["two\nlines", "=1+1", "<b>x</b>"], ["two\nlines", "=1+1", "<b>x</b>"]),
        (["2024-01-01T10:00+02:00", "2024-01-01 09:00"], [pd.Timestamp(2024, 1, 1, h) for h in (8, 9)]),
    ],
)
def test_values_as_people_write_them(cells, values):
    column = read(pd.DataFrame({"n": range(len(cells)), "v": cells}).to_csv(index=False)).table["v"]
    assert column.astype(object).where(column.notna(), None).tolist() == values


def test_a_slip_among_numbers_is_pointed_out_and_kept():
    reading = read("a,b\n" + "1,x\n" * 9 + "\n1O,x\n")
    assert reading.table["a"].tolist() == ["1"] * 9 + ["1O"]
    assert "Line 12 has '1O' in column 'a', which is no number" in " ".join(reading.notes)


@pytest.mark.parametrize("twin", ["not yet", "Not yet.", "Not\u00a0yet"])
def test_labels_that_look_alike_are_pointed_out_and_kept(twin):
    reading = read(f"n,label\n1,Not yet\n2,Done\n3,{twin}\n")
    assert reading.table["label"].nunique() == 3
    assert reading.notes == (f"Line 4 has {twin!r} in column 'label', which is kept apart from 'Not yet'.",)


def test_names_stay_text_and_become_unique():
    table = read("<b>x</b>,[a](b),$x$,=1+1,a,a,a.1,\n1,2,3,4,5,6,7,8\n").table
    assert list(table) == ["<b>x</b>", "[a](b)", "$x$", "=1+1", "a", "a.2", "a.1", "x7"]


@pytest.mark.parametrize(
    ("content", "line", "readings"),
    [
        ("n;v\n1;7\n2;1.234\n", 3, [1.234, 1234]),
        ('n,v\n1,"1,234"\n2,7\n3,1234\n', 2, [1234, 1.234]),
        ("n,v\n1,01/01/2024\n\n2,01/02/2024\n", 4, [pd.Timestamp(2024, 2, 1), pd.Timestamp(2024, 1, 2)]),
    ],
)
def test_an_ambiguous_value_is_asked_about(content, line, readings):
    with pytest.raises(AmbiguityError, match=f"Line {line} has .* in column 'v', which could be") as caught:
        read(content)
    for value, expected in zip(caught.value.choices.values(), readings, strict=True):
        assert expected in read(content, **{caught.value.option: value}).table["v"].tolist()


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "empty"),
        (" \n\n", "a.csv", "empty"),
        ("a,b\n", "a.csv", "no rows"),
        (with_line(3, "1,2,3,4,5,6,7"), "a.csv", "Line 4 has 7 cells, but the table has 6"),
        (with_line(1, "1,2,3"), "a.csv", "Line 2 has 3 cells"),
        (text()[:-18], "a.csv", "Line 7 has 4 cells.*cut short"),
        ('a,b\n"x\ny",1\n"z,2\nw,3\n', "a.csv", "Line 4 has a quotation mark"),
        (bytes(range(256)) * 9, "a.csv", "not a table"),
        (with_line(3, "1,2,Ayr; North\0,,,no"), "a.csv", "line 4 has a NUL"),
        ('{"a": [1, 2]}', "a.json", "cannot be read"),
        (SAVED["workbook"][0][:900], "a.xlsx", "workbook is damaged"),
        (SAVED["parquet"][0][:900], "a.parquet", "Parquet file is damaged"),
        (SAVED["gzip"][0][:60], "a.csv.gz", "gzip file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "file",
)
def test_a_broken_file_names_the_cause(content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "prénom âge café"),
        ("cp1252", "año España niño"),
        ("cp1252", "München Düsseldorf Straße"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1250", "Plzeň Budějovice věk"),
        ("cp1251", "город Москва Казань"),
        ("koi8-r", "город Москва Казань"),
        ("cp1253", "πόλη Αθήνα Πάτρα"),
        ("gbk", "城市 北京 上海 年龄"),
        ("cp932", "都市 東京 大阪 はい"),
        ("cp949", "도시 서울 부산 나이"),
        ("utf-16-le", "town age size"),
        ("utf-16-be", "都市 größe size"),
    ],
)
def test_the_encoding_is_found_from_a_few_words_among_many_figures(encoding, words):
    table = pd.DataFrame(np.random.default_rng(0).integers(999, size=(1000, len(words.split()))))
    reading = read(table.to_csv(index=False, header=words.split()).encode(encoding))
    assert list(reading.table) == words.split()
    assert reading.notes[0].startswith("The text is read as ")
    assert next((word for word in words.split() if not word.isascii()), "") in reading.notes[0]


@pytest.mark.parametrize(
    "labels", ["Good Average Poor Average", "Ann Bo Cy Max", "Up Heat Jaws Total_Recall"]
)
def test_a_last_row_that_only_sounds_like_a_summary_is_kept(labels):
    labels = [label.replace("_", " ") for label in labels.split()]
    reading = read("name,n\n" + "".join(f"{label},{n}\n" for n, label in enumerate(labels)))
    assert (reading.table["name"].tolist(), reading.notes) == (labels, ())


@pytest.mark.parametrize("tail", ["Total sales;7,5", "Average per shop;2,5\nTotal (all shops);7,5"])
def test_a_full_last_row_that_adds_up_is_a_summary(tail):
    reading = read(f"shop;sales\nAyr;1,5\nBude;2\nCork;4\n{tail}\n")
    assert reading.table["sales"].tolist() == [1.5, 2, 4]


def test_a_merged_cell_holds_its_value_in_every_row_that_it_spans():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    rows = [["Sales"], ["region", "a", "b"], ["North", 1, 2], [None, 3, 4], ["South", 5], [None, 7, 8]]
    for row in [[], *rows]:
        book.active.append([None, *row])
    for span in ("B2:D2", "B4:B5", "B6:B7", "C6:D6"):
        book.active.merge_cells(span)
    book.save(saved)
    reading = read(saved.getvalue())
    expected = {"region": ["North", "North", "South", "South"], "a": [1, 3, 5, 7], "b": [2, 4, 5, 8]}
    assert reading.table.to_dict("list") == expected
    assert "4 merged cells" in reading.notes[0]


@pytest.mark.parametrize("gap", [" ", "   "])
@pytest.mark.parametrize("before", ["\t", " \t", "  "])
def test_numbers_aligned_by_spaces(gap, before):
    rows = [[18.5, 8, 307.5, "ford, the first"], [9.5, 4, 97.25, "vw"], [15.25, 6, 250.5, "fiat 128"]]
    lines = [f' {gap.join(map(str, row[:3]))}{before}"{row[3]}"{gap * n}\n' for n, row in enumerate(rows)]
    assert read("".join(lines)).table.to_numpy().tolist() == rows


@pytest.mark.parametrize("cell", ["[0.1 0.2 0.3 0.4]", "0.1 0.2 0.3", "1 234 567"])
@pytest.mark.parametrize("separator", ",\t")
def test_spaced_numbers_in_one_cell_stay_there(cell, separator):
    assert read(f"v{separator}n\n" + f"{cell}{separator}1\n" * 5).table.shape == (5, 2)


def test_an_encoding_can_be_named():
    data = "город,n\nМосква,1\n".encode("cp1251")
    assert read(data, encoding="cp1251").table.to_dict("list") == {"город": ["Москва"], "n": [1]}
    with pytest.raises(InputError, match="Line 1 is not utf-8"):
        read(data, encoding="utf-8")


@pytest.mark.parametrize("form", ["clean", "gzip", "workbook", "parquet"])
@pytest.mark.parametrize(("limit", "most"), [("rows", 6), ("columns", 6), ("cells", 36)])
def test_limits_hold_exactly(form, limit, most):
    data = SAVED[form][0].encode() if form == "clean" else SAVED[form][0]
    assert parse_table(data, "a", limits=Limits(**{limit: most})).table.shape == (6, 6)
    with pytest.raises(InputError, match=f"limit (is|of) {most - 1}"):
        parse_table(data, "a", limits=Limits(**{limit: most - 1}))


def test_what_a_small_file_unpacks_to_is_limited():
    long = pd.DataFrame({"a": ["x" * 1000] * 200})
    for data in (gzip.compress(b"1\n" * 100_000), long.to_parquet(), workbook(A=[[n] for n in range(3000)])):
        assert len(data) < 50_000
        with pytest.raises(InputError, match="unpacks to more than the limit"):
            parse_table(data, "a", limits=Limits(unpacked_bytes=100_000))
    with pytest.raises(InputError, match="limit is 10 bytes"):
        parse_table(b"a,b\n1,2\n3,4\n", "a", limits=Limits(file_bytes=10))


def test_a_stray_cell_in_a_far_corner_is_named():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["CZ9000"] = "a", 1
    book.save(saved)
    with pytest.raises(InputError, match="reaches to cell CZ9000"):
        parse_table(saved.getvalue(), "a.xlsx", limits=Limits(unpacked_bytes=1_000_000))


def test_a_sheets_rows_are_named_by_their_numbers():
    with pytest.raises(AmbiguityError, match="Line 4 has"):
        read(workbook(A=[[], [], ["n", "v"], [1, "01/02/2024"]]))


def test_parquet_keeps_a_named_index_and_says_what_it_cannot_use():
    table = pd.DataFrame({"price": [Decimal("1.50")], "tags": [[1]]}, index=pd.Index(["k"], name="key"))
    reading = read(table.to_parquet())
    assert reading.table.to_dict("list") == {"key": ["k"], "price": [1.5]}
    assert "Left out 'tags'" in reading.notes[0]


def test_read_table_logs_its_notes(tmp_path, caplog):
    (tmp_path / "a.csv").write_text(text(sep=";"), encoding="utf-8")
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.csv"), CLEAN)
    assert "a.csv: Cells are separated by semicolons." in caplog.messages
    with pytest.raises(InputError, match=r"Cannot read .*b\.csv: No such file"):
        read_table(tmp_path / "b.csv")


ROW = st.tuples(
    st.text("ab ,;\t\"'é\n#", max_size=6).map(lambda inner: f"x{inner}y"),
    st.none() | st.floats(-1e9, 1e9).map(lambda value: int(value) + 0.25),
    st.none() | st.integers(-(10**9), 10**9),
)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(ROW, min_size=1, max_size=12), st.sampled_from([",.", ";,", ";.", "\t.", "\t,"]))
def test_any_table_survives_being_saved(rows, marks):
    rows = [("first", 0.5, 1), *rows, ("last", 1.5, 2)]
    table = pd.DataFrame(rows, columns=["word", "real", "whole"]).astype({"whole": "Int64"})
    found = read(table.to_csv(index=False, sep=marks[0], decimal=marks[1])).table
    pd.testing.assert_frame_equal(found.astype({"whole": "Int64"}), table)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.text('a1,;"\n\t .-/%(\0２', max_size=40))
def test_any_text_is_read_or_refused_in_words(content):
    try:
        table = read(content).table
    except InputError:
        return
    assert table.size
    assert table.columns.is_unique
