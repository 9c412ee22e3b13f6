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
    return list(scan_table(io.StringIO(content), "t.csv", ["text"]))


def test_an_unclosed_quote_costs_only_its_own_row():
    bad, *good = scan('id,text\n1,"open\n2,b\n3,"c\nd"\n4,e\n')
    assert isinstance(bad, BadRecord) and (bad.line, bad.content) == (2, '1,"open')
    assert [(line, row["text"]) for line, row in good] == [(3, "b"), (4, "c\nd"), (6, "e")]


def test_commas_and_quotes_in_unquoted_files_are_text():
    assert scan("text\nParis, Texas\n") == [(2, {"text": "Paris, Texas"})]
    assert scan('id\ttext\n1\t"Go," she said\n')[0][1]["text"] == '"Go," she said'


@given(
    st.lists(st.text('ab,;\t"\n é', max_size=8).map("x{}".format), max_size=6),
    st.sampled_from(",;\t"),
)
def test_whatever_csv_writes_comes_back(texts, separator):
    content = io.StringIO()
    rows = [("id", "text"), *enumerate(texts)]
    csv.writer(content, delimiter=separator, lineterminator="\n").writerows(rows)
    assert [row["text"] for _, row in scan(content.getvalue())] == texts


def test_formulas_are_defused_and_plain_cells_kept():
    for cell in ("=1+1", " @SUM(A1)", "-2+3", "+x", "\t=1"):
        assert spreadsheet_safe(cell) == f"'{cell}"
    for cell in ("-2.5", "a=b", ""):
        assert spreadsheet_safe(cell) == cell
