"""Where the mentions come from: the record, the named pipeline, or the bundled one."""

import json
from pathlib import Path
from unittest import mock

import pytest
import spacy
import toy

from spacy_fnet.annotate import annotator
from spacy_fnet.io.shards import write_docs
from spacy_fnet.pipeline.induced_types import InducedTypes

ADA = {"start": 8, "end": 17}


@pytest.mark.parametrize(
    "fields",
    [
        {"spans": [ADA]},
        {"entities": [[8, 17, "PER"]]},
        {"mentions": [{"start_char": 8.0, "end_char": "17"}]},
        {"ents": json.dumps([ADA])},
    ],
)
def test_only_a_records_own_mentions_are_typed(annotate, write_jsonl, fields):
    (record,) = annotate(write_jsonl([{"text": toy.TEXT, **fields}])).records
    assert [(ent["text"], ent["fine_type"]) for ent in record["ents"]] == [
        ("Ada Quill", "/person/politician")
    ]


def test_own_mentions_may_overlap_and_keep_their_keys_and_order(annotate, write_jsonl):
    spans = [
        {"start": 27, "end": 30, "id": "Q1"},
        ADA,
        {"start": 0, "end": 17},
        {"start": 18, "end": 23, "label": "DATE"},
    ]
    (record,) = annotate(write_jsonl([{"text": toy.TEXT, "spans": spans}])).records
    part, ada, senator, date = record["ents"]
    assert record["spans"] == spans
    assert (part["text"], part["id"], part["fine_type"]) == ("Dul", "Q1", "/location/city")
    assert ada["label"] == "/person" and senator["fine_type"] and date["fine_type"] is None


def test_fields_that_only_look_like_mentions(annotate, write_jsonl):
    others = [{"mentions": ["@bo"]}, {"entities": {"urls": []}}, {"mentions": []}, {"spans": []}]
    source = write_jsonl({"text": toy.TEXT, **fields} for fields in others)
    assert [len(each["ents"]) for each in annotate(source).records] == [2, 2, 2, 0]
    assert [len(each["ents"]) for each in annotate(source, "--find-mentions").records] == [2] * 4


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"spans": [{"start": 8, "end": 99}]}, "does not lie within"),
        ({"spans": [{"start": -1, "end": 4}]}, "does not lie within"),
        ({"spans": [{"start": 1, "end": 3, "text": "Ada Quill"}]}, "not tokens"),
        ({"entities": [{"start": 1, "end": 3, "type": "PER"}]}, "seem to count tokens"),
        ({"spans": [[0, 1], [4, 5]]}, "seem to count tokens"),
        ({"ents": ["Ada Quill"]}, "would be overwritten"),
    ],
)
def test_wrong_mentions_set_the_record_aside(annotate, write_jsonl, fields, message):
    result = annotate(write_jsonl([{"text": toy.TEXT, **fields}, {"text": toy.TEXT}]))
    assert result.exit_code == 3 and message in result.stderr and len(result.records) == 1


def test_early_character_offsets_are_not_taken_for_tokens(annotate, write_jsonl):
    rest = " sold well in all of the shops in town."
    records = [
        {"text": f"Bo{rest}", "spans": [[0, 2]]},
        {"text": f"Bos{rest}", "spans": [{"start": 0, "end": 2, "text": "Bo"}]},
        {"text": f"北京市{rest}", "spans": [[0, 2]]},
    ]
    typed = annotate(write_jsonl(records)).records
    assert [record["ents"][0]["text"] for record in typed] == ["Bo", "Bo", "北京"]


def test_a_cell_keeps_the_characters_that_its_offsets_count(annotate):
    Path("in.csv").write_bytes('text,spans\r\n"  é\r\nAda Quill","[[5, 14]]"\r\n'.encode("cp1252"))
    (record,) = annotate("in.csv", "--encoding", "cp1252").records
    assert record["ents"][0]["text"] == "Ada Quill"
    assert annotate("in.csv", "--encoding", "klingon").exit_code == 2


def test_a_pipeline_that_finds_nothing_says_so(annotate, write_jsonl, tiny_pipeline):
    spacy.load(tiny_pipeline, exclude=["entity_ruler"]).to_disk("typer")
    source = write_jsonl([{"text": toy.TEXT}, {"text": toy.TEXT, "names": [ADA]}])
    result = annotate(source, pipeline="typer")
    assert result.exit_code == 1 and "doesn't find them" in result.stderr
    (record,) = annotate(source, "--mentions-field", "names", pipeline="typer").records
    assert record["ents"][0]["fine_type"] == "/person/politician"


def test_the_gold_mentions_of_a_corpus_are_typed(annotate):
    marked = {toy.TEXT: {"Ada Quill": "/person /person/artist"}}
    write_docs(
        [each.reference for each in toy.examples(spacy.blank("en"), marked)], Path("c.spacy")
    )
    (record,) = annotate("c.spacy").records
    assert [ent["fine_type"] for ent in record["ents"]] == ["/person/politician"]


def test_a_pipeline_without_a_typer_gets_the_bundled_one(annotate, en_core_web_sm, monkeypatch):
    monkeypatch.setattr(annotator, "KEPT_WORDS", -1)
    text = "Barack Obama spoke in Chicago on Monday."
    result = annotate(input=f"{text}\n" * 2, pipeline="en_core_web_sm")
    person, place, date = result.records[1]["ents"]
    assert (person["label"], person["fine_types"][0]) == ("PERSON", "/person")
    assert place["fine_types"][0] == "/location" and date["fine_type"] is None


def test_the_bundled_pipeline_is_the_default(run_cli):
    result = run_cli("annotate", input="Barack Obama spoke in Chicago.")
    assert [ent["label"] for ent in json.loads(result.stdout)["ents"]] == ["/person", "/location"]


def test_the_bundled_typer_is_not_added_to_another_language(annotate):
    assert "only English" in annotate(input="Hallo", pipeline="blank:de").stderr


@pytest.mark.parametrize("lang, fine_type", [("en", "/person/politician"), ("de", None)])
def test_induced_types_are_written_too(annotate, write_jsonl, tiny_pipeline, lang, fine_type):
    nlp = spacy.load(tiny_pipeline) if fine_type else spacy.blank(lang)
    if not fine_type:
        nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Ada Quill"}])
    nlp.add_pipe("induced_types")
    nlp.to_disk("induced")

    def call_all_senators(self, doc):
        for ent in doc.ents:
            ent._.induced_type = "senator"
            ent._.induced_type_scores = {"senator": 0.7, "mayor": 0.1}
        return doc

    source = write_jsonl([{"text": toy.TEXT}, {"text": toy.TEXT, "spans": [ADA]}])
    with mock.patch.object(InducedTypes, "__call__", call_all_senators):
        found, given = annotate(source, pipeline="induced").records
    for ent in (found["ents"][0], given["ents"][0]):
        assert (ent["fine_type"], ent["induced_type"]) == (fine_type, "senator")
        assert (ent["induced_types"], ent["induced_scores"]) == (["senator", "mayor"], [0.7, 0.1])
