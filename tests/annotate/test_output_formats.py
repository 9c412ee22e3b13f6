import csv
import gzip
import json
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pyarrow
import pytest
import spacy
import toy
from pyarrow import parquet
from spacy.tokens import DocBin


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["out.jsonl.gz", "out.parquet", "out.spacy"])
def test_an_output_reads_back_as_input(annotate, write_jsonl, many_records, name):
    expected = annotate(write_jsonl(many_records)).records
    assert annotate("in.jsonl", "-o", name).exit_code == 0
    again = annotate(name).records
    for record in (*expected, *again):
        for ent in record["ents"]:
            assert ent.pop("scores")
    assert again == expected


def test_docbin_holds_entities_types_and_fields(annotate, write_jsonl):
    annotate(write_jsonl([{"id": 10**30, "text": toy.TEXT}]), "-o", "out.spacy")
    (doc,) = DocBin().from_disk("out.spacy").get_docs(spacy.Vocab())
    assert toy.types(doc) == toy.SENTENCES[toy.TEXT]
    assert doc.user_data["fields"] == {"id": str(10**30)}


def test_a_saved_doc_keeps_its_annotations(annotate):
    doc = spacy.tokens.Doc(
        spacy.Vocab(), ["Ada Quill", "spoke"], tags=["NNP", "VBD"], ents=["B-P", "O"]
    )
    DocBin(docs=[doc]).to_disk("in.spacy")
    annotate("in.spacy", "-o", "out.spacy")
    (doc,) = DocBin().from_disk("out.spacy").get_docs(spacy.Vocab())
    assert [token.tag_ for token in doc] == ["NNP", "VBD"]
    assert doc.ents[0].label_ == "P" and doc.ents[0]._.fine_type


def test_parquet_shards_share_a_schema_however_fields_vary(annotate, write_jsonl, many_records):
    for record in many_records[:20]:
        record.update(text="Nothing.", size=1, meta={"a": 1}, empty={})
    many_records[-1].update(id="last", size=0.5, meta={"b": "x"}, late=True)
    source = write_jsonl(many_records)
    annotate(source, "-o", "out/", "--output-format", "parquet", "--shard-size", 0.001)
    shards = sorted(Path("out").glob("part-*"))
    assert len(shards) > 2 and len({parquet.read_schema(shard) for shard in shards}) == 1
    first, *_, last = parquet.read_table("out").to_pylist()
    assert (first["id"], first["size"], first["empty"], first["ents"]) == ("0", 1.0, "{}", [])
    assert (last["id"], last["meta"], last["late"]) == ("last", {"a": None, "b": "x"}, True)
    assert last["ents"][0]["fine_type"] == "/person/artist"


def test_values_that_json_lacks(annotate):
    row = {"text": "a\u2028b", "at": datetime(2024, 5, 1), "raw": b"\xff", "x": float("nan")}
    parquet.write_table(pyarrow.Table.from_pylist([row]), "in.parquet")
    assert annotate("in.parquet").records == [
        {"text": "a\u2028b", "at": "2024-05-01T00:00:00", "raw": "/w==", "x": None, "ents": []}
    ]
    annotate("in.parquet", "-o", "out.parquet")
    (kept,) = parquet.read_table("out.parquet").to_pylist()
    assert (kept["at"], kept["raw"]) == (row["at"], row["raw"])


def test_parquet_columns_are_carried_over_unchanged(annotate):
    columns = {
        "at": pyarrow.array([1, 2, None, 4], pyarrow.timestamp("ns", "UTC")),
        "tags": pyarrow.array([[("a", 1)], [], None, []], pyarrow.map_("string", "int8")),
        "hash": pyarrow.array([2**64 - 1, 0, 1, 2], "uint64"),
        "price": pyarrow.array([Decimal("1.5")] * 4, pyarrow.decimal128(20, 6)),
        "kind": pyarrow.array(["b", "a", "b", "c"]).dictionary_encode(),
        "text": [toy.TEXT, None, "Nothing.", toy.TEXT],
    }
    parquet.write_table(pyarrow.table(columns, metadata={"source": "wire"}), "in.parquet")
    assert annotate("in.parquet", "-o", "out.parquet").exit_code == 3
    written = parquet.read_table("out.parquet")
    assert written.select(list(columns)) == parquet.read_table("in.parquet").take([0, 2, 3])
    assert written.schema.metadata == {b"source": b"wire"}
    assert [len(ents) for ents in written["ents"].to_pylist()] == [2, 0, 2]


def test_parquet_and_json_inputs_share_an_output(annotate, write_jsonl):
    table = pyarrow.table({"id": pyarrow.array([2**64 - 1], "uint64"), "text": ["a"]})
    parquet.write_table(table, "in.parquet")
    annotate("in.parquet", write_jsonl([{"id": -1, "text": "b"}]), "-o", "out.parquet")
    assert parquet.read_table("out.parquet")["id"].to_pylist() == [2**64 - 1, -1]


def test_csv_repeats_no_long_field(annotate, write_jsonl):
    spans = [{"start": 8, "end": 17, "id": "Q1"}, {"start": 27, "end": 33}]
    record = {"id": 5, "text": toy.TEXT, "spans": spans, "page": "x" * 2000}
    annotate(write_jsonl([record]), "-o", "out.csv")
    rows = read_csv("out.csv")
    assert [(row["id"], row["mention_id"], len(row["page"])) for row in rows] == [
        ("5", "Q1", 2000),
        ("5", "", 0),
    ]
    assert "spans" not in rows[0]


def test_csv_has_a_mention_a_row_and_no_formula(annotate, write_jsonl):
    records = [
        {"label": "spam", "text": toy.TEXT},
        {"=name": "@cmd", "text": "=1+1 spoke", "spans": [[0, 4]]},
    ]
    annotate(write_jsonl(records), "-o", "out.csv")
    ada, duluth, formula = read_csv("out.csv")
    assert (ada["record_label"], ada["label"], ada["context"]) == ("spam", "NAME", toy.TEXT)
    assert (duluth["text"], duluth["fine_type"]) == ("Duluth", "/location/city")
    assert (formula["'=name"], formula["text"], formula["input_line"]) == ("'@cmd", "'=1+1", "2")


def test_shards_add_up_to_the_file_and_replace_earlier_ones(annotate, write_jsonl, many_records):
    expected = annotate(write_jsonl(many_records)).records
    annotate("in.jsonl", "-o", "out/", "--output-format", "jsonl.gz", "--shard-size", 0.05)
    shards = [gzip.decompress(shard.read_bytes()) for shard in sorted(Path("out").glob("part-*"))]
    assert len(shards) > 2 and list(map(json.loads, b"".join(shards).splitlines())) == expected
    annotate("in.jsonl", "-o", "out")
    assert [shard.name for shard in Path("out").glob("[!.]*")] == ["part-00000.jsonl"]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv", "spacy", "html"])
def test_empty_input_gives_an_output(annotate, suffix):
    assert annotate("-o", f"out.{suffix}", input="").exit_code == 0
    assert [path.name for path in Path().iterdir()] == [f"out.{suffix}"]


@pytest.mark.parametrize("output, file", [("o.csv", "o.csv"), ("o/", "o/part-00000.jsonl")])
def test_empty_input_leaves_an_earlier_output(annotate, output, file):
    annotate("-o", output, input=toy.TEXT)
    result = annotate("-o", output, input="")
    assert result.exit_code == 1 and "holds no record" in result.stderr
    assert "Ada Quill" in Path(file).read_text("utf-8")


@pytest.mark.parametrize("file", ["data/part-00000.jsonl", "data.rejected"])
def test_files_that_only_have_our_names_are_kept(annotate, file):
    Path("data").mkdir()
    Path(file).write_text("mine")
    result = annotate("-o", "data/", input=toy.TEXT)
    assert result.exit_code == 1 and Path(file).name in result.stderr
    assert Path(file).read_text() == "mine"


def test_a_missing_codec_is_named_before_any_work(annotate, monkeypatch):
    for module in ("lz4", "lz4.frame"):
        monkeypatch.setitem(sys.modules, module, None)
    assert "smart_open[lz4]" in annotate("-o", "out.jsonl.lz4", pipeline="absent").stderr


def test_other_formats_reach_standard_output(annotate):
    assert len(annotate("--output-format", "csv", input=toy.TEXT).stdout.splitlines()) == 3


def test_an_unknown_extension_is_refused(annotate):
    assert "names no output format" in annotate("-o", "out.xlsx", input="a").stderr
