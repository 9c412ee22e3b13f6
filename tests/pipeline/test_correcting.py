"""The loop of `review`, an annotation tool, `convert`, `init` and `correct.cfg`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import spacy
from spacy.cli.train import train

import spacy_fnet
from spacy_fnet.annotate.review import cover
from spacy_fnet.annotations import GOLD_KEY, is_partial
from spacy_fnet.io.shards import read_docs

ROOT = Path(__file__).parents[2]
TEXTS = [
    "France is calm. Nobody at Zorvex 😀 would talk. France said little.",
    "We asked Zorvex & Quillon again.",
    "She flew to Nairobi.",
]
CORRECTIONS = """\
[Jaguar](/organization/sportsteam) reported higher sales.
She flew to [Nairobi](/building/airport) on Monday.
Senator [Amy Klobuchar](/person/lawyer) spoke.
He was held at [Folsom Prison](/building/prison).
"""


def entities(nlp, texts):
    return [(ent.text, ent._.fine_type) for doc in nlp.pipe(texts) for ent in doc.ents]


def corrected(run_cli, folder, sentences, **overrides):
    folder.mkdir()
    (folder / "fixes.txt").write_text(sentences)
    assert run_cli("convert", folder / "fixes.txt", folder / "fixes.spacy").exit_code == 0
    assert run_cli("init", "correct", folder).exit_code == 0
    paths = dict.fromkeys(("paths.train", "paths.dev"), str(folder / "fixes.spacy"))
    train(folder / "correct.cfg", folder, overrides=paths | overrides)
    return spacy.load(folder / "model-best")


def test_corrections_hold_and_leave_the_rest_through_two_rounds(run_cli, tmp_path):
    bundled, first = spacy_fnet.load(), corrected(run_cli, tmp_path / "a", CORRECTIONS)
    start = {"initialize.components.fine_types.start_from": str(tmp_path / "a/model-best")}
    second = corrected(run_cli, tmp_path / "b", "We use [Linux](/product/game).\n", **start)
    texts = ["Jaguar reported higher sales.", "She flew to Nairobi on Monday."]
    texts += ["Senator Amy Klobuchar spoke.", "He was held at Folsom Prison.", "We use Linux."]
    wanted = ["/organization/sportsteam", "/building/airport", "/person/lawyer", "/building/prison"]
    assert [path for _, path in entities(first, texts[:4])] == wanted
    assert [path for _, path in entities(second, texts)] == [*wanted, "/product/game"]

    labels = [set(nlp.get_pipe("fine_types").labels) for nlp in (bundled, second)]
    assert labels[1] == labels[0] | {"/building/prison"}
    others = (ROOT / "assets/texts.txt").read_text(encoding="utf-8").splitlines()
    before, after = entities(bundled, others), entities(second, others)
    assert len(before) > 30
    assert np.mean([own == other for own, other in zip(before, after, strict=True)]) > 0.95


def as_exported(tool, file):
    """What the tool gives back when every answer is accepted."""
    if tool != "labelstudio":
        return file.read_text(encoding="utf-8")
    tasks = json.loads(file.read_text(encoding="utf-8"))
    return json.dumps([{**task, "annotations": task["predictions"]} for task in tasks])


@pytest.mark.parametrize("tool", ["labelstudio", "prodigy", "doccano"])
def test_review_comes_back_through_convert_as_partly_marked(tool, run_cli, tmp_path):
    texts, output, export = (tmp_path / name for name in ("t.jsonl", "r.json", "export.json"))
    texts.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    result = run_cli("review", texts, output, "--format", tool, "--count", 2)
    assert "Picked 2 of" in result.stdout
    export.write_text(as_exported(tool, output), encoding="utf-8")
    assert run_cli("convert", export, tmp_path / "out.spacy").exit_code == 0

    docs = list(read_docs(tmp_path / "out.spacy", spacy.blank("en").vocab))
    assert all(map(is_partial, docs))
    spans = [span for doc in docs for span in doc.spans[GOLD_KEY]]
    assert len({span.text for span in spans}) == 2
    assert all(doc.text.count(".") == 1 and "Nairobi" not in doc.text for doc in docs)
    assert any("Zorvex" in span.text for span in spans)
    if tool == "labelstudio":
        choices = {own.get("value") for own in ElementTree.parse(tmp_path / "r.xml").iter("Label")}
        assert choices == set(spacy_fnet.load().get_pipe("fine_types").labels)


def test_review_keeps_given_mentions_and_reports_bad_records(run_cli, tmp_path):
    texts = tmp_path / "t.jsonl"
    texts.write_text('{"text": "we like tea", "spans": [{"start": 8, "end": 11}]}\n{"txt": 1}\n')
    result = run_cli("review", texts, tmp_path / "r.jsonl")
    assert result.exit_code == 3 and "Skipped 1 bad record" in result.stderr
    assert json.loads((tmp_path / "r.jsonl").read_text())["spans"][0]["text"] == "tea"
    assert run_cli("review", texts, texts).exit_code == 1


def test_the_mentions_chosen_are_unlike_each_other():
    vectors = np.array([[1, 0, 0], [1, 0.01, 0], [0, 1, 0], [0, 0, 1]], dtype=np.float32)
    assert cover(vectors, np.array([1, 1, 0.5, 0.1]), 3)[1:] == [2, 3]


def test_init_writes_each_config_and_keeps_a_changed_one(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for config in (ROOT / "configs").glob("*.cfg"):
        assert run_cli("init", config.stem).exit_code == 0
        assert Path(config.name).read_bytes() == config.read_bytes()
    Path("fast.cfg").write_text("mine")
    assert "--force" in run_cli("init", "fast").stderr
    assert Path("fast.cfg").read_text() == "mine"
    assert "correct, entities" in run_cli("init", "nope").stderr
