import csv
import gzip
import json
import subprocess
import sys
import textwrap

import pyarrow
import pytest
import smart_open
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from spacy_fnet.errors import UserError
from spacy_fnet.io.inputs import BadRecord, find_files
from spacy_fnet.io.plain_text import split_text
from spacy_fnet.io.texts import ReadOptions, read_records, read_texts

TEXTS = ["Zoë left.", "Bo stayed."]
JSONL = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
PROSE = (
    "The barge left the quay at dawn with a load of gravel and drifted down the river past the "
    "old mills of the lower town until it reached the lock where the keeper had been waiting for "
    "it since the evening before with a lantern and a list of complaints."
)


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "\ufeffZoë left.\r\n \r\nBo stayed."),
        ("a.txt.bz2", "Zoë left.\nBo stayed.\n"),
        ("a.JSONL.gz", JSONL),
        ("no-extension", JSONL),
        ("a.jsonl.xz", JSONL.replace('"text"', '"Text"')),
        ("a.json", json.dumps([{"text": text} for text in TEXTS], indent=2)),
        ("a.json", "".join(json.dumps({"text": text}, indent=2) + "\n" for text in TEXTS)),
        ("a.tsv", "id\tTEXT\n1\tZoë left.\n2\tBo stayed.\n"),
    ],
)
def test_formats_read_alike(tmp_path, name, content):
    with smart_open.open(tmp_path / name, "wb") as file:
        file.write(content.encode())
    assert list(read_texts([tmp_path / name])) == TEXTS


def test_folders_and_patterns_are_read_in_order_and_once(tmp_path, capsys):
    for name in ("b.txt", "a/z.txt", ".hidden/c.txt", "photo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert list(read_texts([tmp_path, tmp_path / "b.txt"])) == ["a/z.txt", "b.txt"]
    assert "passed over 1 file(s)" in capsys.readouterr().err
    assert list(read_texts([tmp_path / "**/z.*"])) == ["a/z.txt"]
    with pytest.raises(UserError, match="No such file"):
        list(read_texts([tmp_path / "*.csv"]))


def test_wrapped_prose_is_read_by_paragraph_and_lists_by_line(tmp_path):
    path, wrapped = tmp_path / "a.txt", textwrap.fill(PROSE, 70)
    path.write_text(f"{wrapped}\n\n{wrapped}\n")
    assert list(read_texts([path])) == [wrapped, wrapped]
    assert [each.line for each in read_records(path, ReadOptions(unit="line"))][3:5] == [4, 6]
    assert [each.text for each in read_records(path, ReadOptions(unit="file"))] == [
        path.read_text()
    ]
    posts = [f"post {n} has no capital letter and no full stop at its end" for n in range(9)]
    path.write_text("\n".join(posts))
    assert list(read_texts([path])) == posts


@pytest.mark.parametrize(
    "line, error",
    [
        (b'{"text": "cut', "Not valid JSON"),
        (b"[1, 2]", "must be an object"),
        (b'{"body": "x"}', "it has 'body'"),
        (b'{"text": null}', "holds null"),
        (b'{"text": "\\ud83d"}', "surrogate"),
        (b'{"text": "Zo\xeb"}', "not UTF-8"),
        (b"[" * 5000, "Not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_spoils_no_other(tmp_path, line, error):
    path = tmp_path / "a.jsonl"
    path.write_bytes(line + b"\n" + JSONL.encode())
    bad, *good = read_records(path, ReadOptions())
    assert isinstance(bad, BadRecord) and bad.line == 1 and error in bad.error
    assert [record.text for record in good] == TEXTS
    with pytest.raises(UserError, match="a.jsonl, line 1"):
        list(read_texts([path]))


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.txt", "Zoë\nBo".encode("utf-16"), "not UTF-8"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode(), mtime=0)[:-12], "cut short"),
        ("a.txt.bz2", b"not bzip2", "damaged"),
        ("a.csv", "numéro,text\n1,a".encode("cp1252"), "line 1: .*--encoding"),
        ("a.json", b'[\n{"text": "a"},\n]', "line 3: Not valid JSON"),
        ("a.parquet", b"PAR1", "Not a whole Parquet"),
        ("a.spacy", b"text", "not a spaCy corpus"),
    ],
    ids=["utf-16", "gzip", "bz2", "header", "array", "parquet", "spacy"],
)
def test_an_unreadable_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        list(read_texts([tmp_path / name]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
@pytest.mark.parametrize(
    "name, content", [("a.txt", "Zoë left."), ("a.csv", "numéro;text\r\n1;Zoë left.")]
)
def test_a_named_encoding_is_used(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding.replace("utf-8", "utf-8-sig")))
    assert list(read_texts([tmp_path / name], encoding=encoding)) == ["Zoë left."]


@pytest.mark.parametrize(
    "name, message", [("a.jsonl.lz4", r"smart_open\[lz4\]"), ("a.parquet", r"fnet\[parquet\]")]
)
def test_a_missing_package_is_named_before_anything_is_read(tmp_path, monkeypatch, name, message):
    for module in ("lz4", "lz4.frame", "pyarrow.parquet"):
        monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).touch()
    with pytest.raises(UserError, match=message):
        find_files([tmp_path])


@settings(max_examples=30)
@given(st.lists(st.text(st.characters(codec="utf-8")).filter(str.strip), max_size=4))
def test_any_text_survives_each_format(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("formats")
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    (folder / "a.jsonl").write_bytes("\n".join(lines).encode())
    (folder / "a.json").write_text(json.dumps(records, indent=1))
    parquet.write_table(pyarrow.table({"text": texts}), folder / "a.parquet")
    for name, dialect in (("a.csv", csv.excel), ("a.tsv", csv.excel_tab)):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, dialect).writerows([("id", "text"), *enumerate(texts)])
    for file in folder.iterdir():
        assert list(read_texts([file])) == texts, file.name


@given(st.text("aB .\n。", max_size=80), st.integers(1, 20))
def test_pieces_add_up_to_the_text(text, limit):
    pieces = list(split_text(text, limit))
    assert "".join(piece for _, piece in pieces) == text
    assert all(len(piece) <= limit and text.startswith(piece, at) for at, piece in pieces)


@pytest.mark.parametrize(
    "text, first",
    [
        ("One two three.\n\nGo. On and on", "One two three.\n\n"),
        ("One two three. Go on and on and on", "One two three. "),
        ("One two three four fiveandsix", "One two three four "),
    ],
)
def test_cuts_prefer_paragraphs_then_sentences(text, first):
    assert next(split_text(text, 24)) == (0, first)


def test_reading_needs_no_spacy():
    code = "import sys, spacy_fnet.io.texts; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
