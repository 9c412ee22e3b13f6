import csv
import shutil
from collections import Counter

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from spacy_fnet.corpus.hierarchy import read_hierarchy
from spacy_fnet.induction.discovery.summary import GazetteerRow, InductionSummary, TypeSummary
from spacy_fnet.induction.parsing import shards
from spacy_fnet.reports.induced import write_summary


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_writes_tables_a_hierarchy_and_a_page(induced):
    types = {row["type"]: row for row in rows(induced / "types.csv")}
    assert "quarterback throw pass" in types["quarterback"]["typical relations"]
    assert "Thomas Becker" in types["quarterback"]["typical names"]
    paths = {entry.path for entry in read_hierarchy(induced / "hierarchy.txt")}
    assert {"/person/vice_president", "/organization/sponsor"} <= paths
    gazetteer = {row["name"]: row for row in rows(induced / "gazetteer.csv")}
    assert gazetteer["Thomas Becker"]["aliases"] == "Becker"
    assert {row["types"] for row in gazetteer.values()} == paths
    assert "Thomas Becker" in (induced / "types.html").read_text(encoding="utf-8")


def test_each_name_gets_a_few_sentences_with_and_without_its_description(induced):
    texts = [record["text"] for record in srsly.read_jsonl(induced / "sentences.jsonl")]
    assert "On Friday, referee Walter Vance reviewed the play." in texts
    assert "On Friday Walter Vance reviewed the play." in texts
    assert sum("Becker" in text for text in texts) <= 6


def test_label_reads_the_sentences_and_gazetteer(run_cli, induced, tmp_path):
    inputs = induced / "sentences.jsonl", induced / "gazetteer.csv"
    assert run_cli("label", *inputs, tmp_path / "a.spacy").exit_code == 0
    docs = DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.blank("en").vocab)
    marked = {(span.text, span.label_) for doc in docs for span in doc.spans["fine_types"]}
    assert ("Thomas Becker", "/person/quarterback") in marked


def test_refitting_does_not_parse_again(run_cli, induced, parses, sample, tmp_path, monkeypatch):
    monkeypatch.delattr(shards, "parse_group")
    shutil.copytree(induced, tmp_path / "out")
    options = ["--cache", parses, "--model", "vso_net", "--max-types", 3, "--workers", 1]
    result = run_cli("induce", sample, tmp_path / "out", *options)
    assert result.exit_code == 0
    assert "Learned 3 types" in result.stdout
    assert len(rows(tmp_path / "out" / "types.csv")) == 3


def test_the_printed_counts_are_those_of_the_page(run_cli, sample, en_core_web_sm, tmp_path):
    # A bare first name is typed, but would be ambiguous in a gazetteer.
    texts = [*srsly.read_jsonl(sample), {"text": "Thomas, a kicker, missed the kick."}]
    srsly.write_jsonl(tmp_path / "texts.jsonl", texts)
    printed = run_cli("induce", tmp_path / "texts.jsonl", tmp_path / "out", "-n", 1).stdout
    page = (tmp_path / "out" / "types.html").read_text(encoding="utf-8")
    assert "74 names" in printed and "74</strong>names" in page
    assert "lists 73 of" in printed and "73</strong>of them" in page
    assert len(rows(tmp_path / "out" / "gazetteer.csv")) == 73


def test_two_processes_give_the_same_result(run_cli, induced, sample, tmp_path):
    assert run_cli("induce", sample, tmp_path / "out", "--workers", 2).exit_code == 0
    for name in ("gazetteer.csv", "induced_types/weights.safetensors"):
        assert (tmp_path / "out" / name).read_bytes() == (induced / name).read_bytes()


def test_other_text_or_another_parser_is_parsed_anew(tmp_path):
    def name(text, nlp):
        return next(shards.plan_shards([text], nlp, tmp_path))[0]

    nlp, other = spacy.blank("en"), spacy.blank("en")
    other.add_pipe("sentencizer")
    assert name("a", nlp) == name("a", spacy.blank("en"))
    assert len({name("a", nlp), name("b", nlp), name("a", other)}) == 3


def test_a_small_corpus_is_explained(run_cli, en_core_web_sm, tmp_path):
    (tmp_path / "few.txt").write_text("Judge Selya wrote the opinion.")
    result = run_cli("induce", tmp_path / "few.txt", tmp_path / "out", "--workers", 1)
    assert "too small to learn from" in result.stderr
    assert result.exit_code == 1 and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("label", "message"), [("Conj", "Write 'conj'"), ("and", "not the parser's: ['and']")]
)
def test_a_label_that_the_parser_lacks_is_named(
    run_cli, grammar, parses, sample, tmp_path, label, message
):
    srsly.write_json(tmp_path / "en.json", grammar.patterns | {"conjunct": label})
    options = ["--patterns", tmp_path / "en.json", "--cache", parses, "--workers", 1]
    assert message in run_cli("induce", sample, tmp_path / "out", *options).stderr


def test_a_missing_or_unfit_parser_is_explained(run_cli, sample, tmp_path):
    result = run_cli("induce", sample, tmp_path / "out", "--parser", "xx_missing")
    assert "python -m spacy download xx_missing" in result.stderr
    spacy.blank("en").to_disk(tmp_path / "blank")
    result = run_cli("induce", sample, tmp_path / "out", "--parser", tmp_path / "blank")
    assert "no dependency parser" in result.stderr


@pytest.mark.parametrize("name", ["gazetteer.csv", "notes.txt"])
def test_never_replaces_the_users_work(run_cli, induced, sample, tmp_path, name):
    shutil.copytree(induced, tmp_path / "out")
    (tmp_path / "out" / name).write_text("mine")
    result = run_cli("induce", sample, tmp_path / "out")
    assert result.exit_code == 1 and name in result.stderr
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_never_writes_among_its_input(run_cli, tmp_path):
    (tmp_path / "a.txt").write_text("A text.")
    assert "must lie outside" in run_cli("induce", tmp_path, tmp_path / "out").stderr


def test_names_stay_text_in_pages_and_spreadsheets(tmp_path):
    names = ["<script>alert(1)</script>", "=1+1"]
    relation = ("<script>", "sue", "judge")
    types = [TypeSummary("<script>", "/person/judge", names, 2, [relation])]
    entries = [GazetteerRow(names[1], ["/person/judge"], ["@home"])]
    write_summary(InductionSummary(1, 9, 2, types, Counter([relation]), entries), tmp_path)
    page = (tmp_path / "types.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;alert(1)" in page
    [row] = rows(tmp_path / "gazetteer.csv")
    assert (row["name"], row["aliases"]) == ("'=1+1", "'@home")
