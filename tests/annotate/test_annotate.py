import gzip
import io
import json
import sys
from pathlib import Path

import pytest
import spacy
import toy
from spacy.language import Language

from spacy_fnet import cli
from spacy_fnet.annotate import annotator, job

TYPES = toy.SENTENCES[toy.TEXT]


def types(record):
    return {ent["text"]: ent["fine_type"] for ent in record["ents"]}


def test_standard_input_gives_what_the_pipeline_does(annotate, tiny_pipeline):
    result = annotate(input=f"{toy.TEXT}\nNothing happened that day.\n")
    ent = spacy.load(tiny_pipeline)(toy.TEXT).ents[0]
    assert result.exit_code == 0 and result.records[1]["ents"] == []
    assert result.records[0]["ents"][0] == {
        "start": 8,
        "end": 17,
        "text": "Ada Quill",
        "label": "NAME",
        "fine_type": "/person/politician",
        "fine_types": ["/person", "/person/politician"],
        "scores": pytest.approx(ent._.fine_type_scores, abs=1e-4),
        "name": ent._.canonical_name,
    }


def test_a_terminal_gets_a_table_without_control_codes(annotate, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    record = {"text": "Ada \x1b[2JQuill spoke.", "spans": [[0, 13]]}
    heading, row = annotate(input=json.dumps(record)).stdout.splitlines()
    assert heading.split() == ["MENTION", "TYPE", "SCORE", "LINE"]
    assert row.startswith("Ada  [2JQuill ") and "\x1b" not in row


def test_workers_keep_fields_and_order(annotate, write_jsonl, many_records, monkeypatch):
    source = write_jsonl(many_records)
    one = annotate(source, "-n", 1).records
    monkeypatch.setattr(annotator, "KEPT_WORDS", -1)  # So that every batch is in a memory zone.
    assert annotate(source, "-n", 3).records == one
    assert [{name: each[name] for name in many_records[0]} for each in one] == many_records
    assert all(types(each) == toy.SENTENCES[each["text"]] for each in one)


def test_text_field(annotate, write_jsonl):
    source = write_jsonl([{"text": "Lisbon", "body": toy.TEXT}])
    (record,) = annotate(source, "--text-field", "body").records
    assert record["text"] == "Lisbon" and types(record) == TYPES


def test_a_long_text_is_split_and_its_offsets_restored(annotate, write_jsonl, monkeypatch):
    load = annotator.load_pipeline

    def load_short(name):
        nlp = load(name)
        nlp.max_length = 45
        return nlp

    monkeypatch.setattr(annotator, "load_pipeline", load_short)
    text = " ".join([toy.TEXT] * 6)
    straddling = {"start": 27, "end": 52}
    source = write_jsonl([{"text": text}, {"text": text, "spans": [[183, 192], straddling]}])
    found, given = annotate(source).records
    assert [text[ent["start"] : ent["end"]] for ent in found["ents"]] == [*TYPES] * 6
    assert types(found) == TYPES
    assert [ent["start"] for ent in given["ents"]] == [183, 27]
    assert given["ents"][0]["fine_type"] == "/person/politician"

    annotate(source, "-o", "out.spacy")
    found, given = spacy.tokens.DocBin().from_disk("out.spacy").get_docs(spacy.Vocab())
    assert found.text == text and [ent._.fine_type for ent in found.ents] == [*TYPES.values()] * 6
    assert given.ents[0].text == text[27:52]


def test_bad_records_are_set_aside_and_the_rest_go_on(annotate):
    good = json.dumps({"text": toy.TEXT})
    Path("a.jsonl").write_text(f'{good}\n{{"text": oops\n{good}\n')
    Path("b.jsonl.gz").write_bytes(gzip.compress((good + "\n" * 10**6).encode())[:-4])
    result = annotate("a.jsonl", "b.jsonl.gz", "-o", "out.jsonl")
    assert result.exit_code == 3 and "a.jsonl, line 2: Not valid JSON" in result.stderr
    assert len(Path("out.jsonl").read_text().splitlines()) == 3
    first, second = map(json.loads, Path("out.jsonl.rejected").read_text().splitlines())
    assert (first["file"], first["line"], first["content"]) == ("a.jsonl", 2, '{"text": oops')
    assert second["error"].startswith("Nothing after this line could be read. The compressed")

    Path("a.jsonl").write_text(good)
    assert annotate("a.jsonl", "-o", "out.jsonl").exit_code == 0
    assert not Path("out.jsonl.rejected").exists()


def test_nothing_but_bad_records_leaves_the_old_output(annotate, write_jsonl):
    Path("out.jsonl").write_text("earlier")
    result = annotate(write_jsonl([{"body": toy.TEXT}]), "-o", "out.jsonl")
    assert result.exit_code == 1 and "--text-field" in result.stderr
    assert Path("out.jsonl").read_text() == "earlier"


@Language.component("trips_on_danube")
def trips_on_danube(doc):
    if "Danube" in doc.text:
        raise IndexError("tripped")
    return doc


def test_a_record_that_trips_the_pipeline_is_set_aside(annotate, tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    nlp.add_pipe("trips_on_danube")
    nlp.to_disk("tripping")
    result = annotate(input="\n".join(toy.SENTENCES), pipeline="tripping")
    assert result.exit_code == 3 and len(result.records) == 4
    assert "line 3: The pipeline failed on this text: IndexError('tripped')" in result.stderr


@Language.component("broken_library")
def broken_library(doc):
    raise AttributeError("no_padding")


def test_a_broken_installation_stops_the_job(annotate, tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    nlp.add_pipe("broken_library")
    nlp.to_disk("broken")
    result = annotate("-o", "out.jsonl", input="\n".join(toy.SENTENCES), pipeline="broken")
    assert result.exit_code == 1 and "installation is broken" in result.stderr
    assert result.stderr.count("no_padding") == 1
    assert [path.name for path in Path().iterdir()] == ["broken"]


def test_a_log_gets_progress_in_whole_lines(annotate, write_jsonl, monkeypatch):
    monkeypatch.setattr(job, "SECONDS_BETWEEN_LOG_LINES", 0)
    said = annotate(write_jsonl([{"text": toy.TEXT}]), "-o", "out.jsonl").stderr
    assert (
        said == "1 records and 2 mentions so far.\nWrote 1 records with 2 mentions to out.jsonl.\n"
    )


def test_a_narrow_console_shows_escapes(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(cli, "build_app", lambda: lambda prog_name: print("Zoë 北", end=""))
    cli.main()
    assert console.buffer.getvalue() == b"Zo\xeb \\u5317"


@pytest.mark.parametrize("output", ["data/in.jsonl", "link.jsonl", "hard.jsonl", "data"])
def test_an_input_is_never_overwritten(annotate, output):
    Path("data").mkdir()
    Path("data/in.jsonl").write_text('{"text": "a"}')
    Path("link.jsonl").symlink_to("data/in.jsonl")
    Path("hard.jsonl").hardlink_to("data/in.jsonl")
    result = annotate("data", "-o", output)
    assert result.exit_code == 1 and "the input data" in result.stderr
    assert Path("data/in.jsonl").read_text() == '{"text": "a"}'


def test_redirecting_onto_an_input_is_refused(annotate, write_jsonl, monkeypatch):
    with open(write_jsonl([{"text": "a"}]), "a") as appended:
        monkeypatch.setattr(sys.stdout, "fileno", appended.fileno)
        assert "also the output" in annotate("in.jsonl").stderr


def test_a_truncated_pipeline_is_named(annotate, tiny_pipeline):
    spacy.load(tiny_pipeline).to_disk("cut")
    largest = max(Path("cut/fine_types").iterdir(), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    result = annotate(input="a", pipeline="cut")
    assert result.exit_code == 1 and "cut" in result.stderr and not result.stdout


def test_names_scheme_and_the_fullest_form_of_a_name(run_cli, tmp_path):
    (tmp_path / "names.csv").write_text("name,type\nblue heron,/product/software\n")
    text = "Senator Rosa Tillery likes blue heron. Tillery said little."
    options = ("--names", tmp_path / "names.csv", "--scheme", "ontonotes")
    ents = json.loads(run_cli("annotate", *options, input=text).stdout)["ents"]
    assert [(ent["name"], ent["fine_type"]) for ent in ents] == [
        ("Rosa Tillery", "PERSON"),
        ("blue heron", "PRODUCT"),
        ("Rosa Tillery", "PERSON"),
    ]
