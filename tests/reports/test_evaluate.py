import json
import os
from pathlib import Path

import pytest
import spacy
import toy
from spacy.cli.evaluate import evaluate as spacy_evaluate

from spacy_fnet.cli.evaluate import evaluate
from spacy_fnet.io.shards import write_docs

DEV = {
    **toy.SENTENCES,
    "Di Roe caught measles in Lisbon.": {"measles": "/disease", "Lisbon": "/location/river"},
}


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, sentences in (("train.spacy", toy.SENTENCES), ("dev.spacy", DEV)):
        examples = toy.examples(spacy.blank("en"), sentences)
        write_docs([example.reference for example in examples], Path(name))


@pytest.mark.filterwarnings("ignore:Gold types")
@pytest.mark.parametrize("finds_mentions", [False, True])
def test_scores_equal_those_of_spacy_evaluate(run_cli, tiny_pipeline, finds_mentions):
    pipeline = "joint" if finds_mentions else tiny_pipeline
    if finds_mentions:
        toy.trained("fast", factory="fine_entities").to_disk(pipeline)
    result = run_cli("evaluate", pipeline, "dev.spacy", "--output", "scores.json", "--per-type")
    ours = json.loads(Path("scores.json").read_text())
    theirs = spacy_evaluate(str(pipeline), Path("dev.spacy"), per_component=True)["fine_types"]
    assert 0 < theirs["fine_strict"] < 1 and {key: ours[key] for key in theirs} == theirs
    assert ("End to end" in result.stdout) == ("fine_ents_f" in ours) == finds_mentions
    assert f"{100 * ours['fine_micro_f']:.2f}" in result.stdout


def test_unknown_types_and_unseen_names_are_reported(run_cli, tiny_pipeline):
    result = run_cli(
        "evaluate", tiny_pipeline, "dev.spacy", "--train", "train.spacy", "-o", "s.json"
    )
    scores = json.loads(Path("s.json").read_text())
    assert scores["unknown_types"] == {"/disease": 1} and "/disease (1)" in result.stdout
    assert scores["names"]["seen"]["mentions"] == 8
    assert (scores["names"]["unseen"]["mentions"], scores["names"]["unseen"]["fine_strict"]) == (
        1,
        0,
    )


def test_a_faultless_model_gets_a_report(run_cli, tiny_pipeline):
    run_cli("evaluate", tiny_pipeline, "train.spacy", "--train", "train.spacy", "--html", "r.html")
    assert "No mention got a wrong type" in Path("r.html").read_text()


def test_outputs_are_written_even_if_printing_fails(tiny_pipeline, monkeypatch):
    with open(os.devnull) as unwritable, pytest.raises(OSError, match="not writable"):
        monkeypatch.setattr("sys.stdout", unwritable)
        evaluate(str(tiny_pipeline), Path("dev.spacy"), Path("s.json"), Path("r.html"))
    assert json.loads(Path("s.json").read_text())["mentions"] == 9
    assert "/disease" in Path("r.html").read_text(encoding="utf-8")


def test_inputs_are_not_overwritten(run_cli, tiny_pipeline):
    for output in (Path("dev.spacy"), tiny_pipeline / "meta.json"):
        before = output.read_bytes()
        assert "overwrite" in run_cli("evaluate", tiny_pipeline, "dev.spacy", "-o", output).stderr
        assert output.read_bytes() == before
