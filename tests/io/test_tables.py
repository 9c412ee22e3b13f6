import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_fnet.errors import UserError
from spacy_fnet.io.inputs import BadRecord
from spacy_fnet.io.tables import read_table, scan_table, spreadsheet_safe

ROWS = [{"name": "Zoë, Jr.", "type": "/a"}, {"name": "Bo", "type": "/b"}]


@pytest.mark.parametrize(
    "content",
    [
        'name,type\n"Zoë, Jr.",/a\nBo,/b\n',
        '\ufeffName , TYPE\r\n"Zoë, Jr.", /a\r\n\r\n,\r\nBo,/b',
        "sep=;\nMy list, 2024\n\nname;type;\nZoë, Jr.;/a;\nBo;/b;\n",
        "type\tname\r/a\tZoë, Jr.\r/b\tBo\r",
    ],
)
def test_spreadsheet_dialects_read_alike(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content.encode())
    assert [row for _, row in read_table(tmp_path / "t.csv", ["name", "type"])] == ROWS


@pytest.mark.parametrize(
    "content, message",
    [
        (b"a,b\n1,2\n", "No header row names 'name'.*'a,b'"),
        (b"name,Name\n1,2\n", "line 1: Two columns"),
        (b"name,b\n1,2\n1,2,3\n", "line 3: The row has 3 cells"),
        (b"name,b\nZo\xeb,2\n", "not UTF-8"),
    ],
)
def test_errors_name_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        list(read_table(tmp_path / "t.csv", ["name"]))


def scan(content):
    return list(scan_table(io.StringIO(content, newline=""), "t.csv", ["text"]))


def test_an_unclosed_quote_costs_only_its_own_row():
    bad, *good = scan('id,text\n1,"open\n2,b\n3,"c\nd"\n4,e\n')
    assert isinstance(bad, BadRecord) and (bad.line, bad.content) == (2, '1,"open')
    assert [(line, row["text"]) for line, row in good] == [(3, "b"), (4, "c\nd"), (6, "e")]


def test_commas_and_quotes_in_unquoted_files_are_text():
    assert scan("text\nParis, Texas\n") == [(2, {"text": "Paris, Texas"})]
    assert scan('id\ttext\n1\t"Go," she said\n')[0][1]["text"] == '"Go," she said'


def texts(content):
    return [row["text"] for _, row in scan(content)]


@pytest.mark.parametrize(
    "content, expected",
    [
        ('id,text\r\n1,"a\r\nb"\r\n2,  c \r\n', ["a\r\nb", "  c "]),
        ("text\n  a\n", ["  a"]),
        ('id, text\n1, a\n2, "  b"\n', ["a", "  b"]),
        ('id,text\n1, "a, b"\n', ["a, b"]),
        ('id\ttext\n1\t"Go\n2\tb\n3\ton"\n', ['"Go', "b", 'on"']),
        ('id\ttext\tby\n1\t"Go\tx\n2\tb\t6"\n', ['"Go', "b"]),
        ('id\ttext\n1\t"Go"\n', ['"Go"']),
        ('id\ttext\n1\t"Go, go"\n2\tStop, stop\n', ['"Go, go"', "Stop, stop"]),
        ('id\ttext\n1\t"Go, go"\n2\t"a\n\tb"\n3\t"""c"""\n', ["Go, go", "a\n\tb", '"c"']),
        ('"id"\t"text"\n1\t"Go"\n', ["Go"]),
        ('"Row\nnumber",text\n1,a\n', ["a"]),
        ('text,"Row\nnumber"\na,1\n', ["a"]),
        ("kind,text\ntext,a\n", ["a"]),
        ("Export, final\nid,text\n1,a\n", ["a"]),
        ("Source,Wire\n\nid,text\n1,a\n", ["a"]),
        ("```csv\nid,text\n1,a\n```\n", ["a"]),
    ],
)
def test_cells_come_as_they_were_written(content, expected):
    assert texts(content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "id,kind,body\n1,html,a\n2,text,b\n3,html,c\n",
        "kind,body\nhtml,a\ntext,b\n",
        "kind;body\n\ntext;b\n\nhtml;c\n",
        ",kind,body\n0,text,b\n",
        'id,body\n1,"a b\n\ntext\nc"\n',
        "body\nhello there\ntext\nworld\n",
    ],
)
def test_a_data_cell_is_not_taken_for_the_header(content):
    with pytest.raises(UserError, match="line 1: The header .* does not name 'text'"):
        scan(content)


def test_unused_columns_may_share_a_name():
    assert scan("note,text,note\na,b,c\n") == [(2, {"note": "a", "text": "b", "note (2)": "c"})]


def test_a_long_cell_is_read_and_the_csv_module_left_alone():
    long = "x" * 200_000
    assert texts(f'id,text\n1,"{long}"\n') == [long]
    with pytest.raises(csv.Error, match="field limit"):
        next(csv.reader([long]))


@given(
    st.lists(st.text('ab,;\t"\n\r é', max_size=8), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_csv_writes_comes_back(cells, separator, quoting):
    if separator == "\t" and quoting == csv.QUOTE_MINIMAL:
        # With both a tab and a line break, a cell may read as rows of a file that has no quoting.
        cells = [cell for cell in cells if "\t" not in cell or not {"\n", "\r"} & set(cell)]
    content = io.StringIO()
    rows = [("id", "text"), *enumerate(cells)]
    csv.writer(content, delimiter=separator, quoting=quoting).writerows(rows)
    assert texts(content.getvalue()) == cells


def test_formulas_are_defused_and_plain_cells_kept():
    for cell in ("=1+1", " @SUM(A1)", "-2+3", "+x", "\t=1"):
        assert spreadsheet_safe(cell) == f"'{cell}"
    for cell in ("-2.5", "a=b", ""):
        assert spreadsheet_safe(cell) == cell
