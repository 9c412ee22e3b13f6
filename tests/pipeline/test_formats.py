"""Files written by each release: 0.1.0 in format 1, and 0.2.0 in format 2.

`answers.json` has what that release answered.
"""

import shutil
from pathlib import Path

import pytest
import spacy
import srsly
import toy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_fnet.annotations import teacher_labels
from spacy_fnet.io.shards import read_docs


def unpacked(version, folder):
    shutil.unpack_archive(Path(__file__).parents[1] / "data" / f"format-{version}.zip", folder)
    return folder


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return unpacked(1, tmp_path_factory.mktemp("format-1"))


def answers(docs, tolerance=1e-4):
    return {
        doc.text: [
            [ent.text, ent._.fine_types, pytest.approx(ent._.fine_type_scores, abs=tolerance)]
            for ent in doc.ents
        ]
        for doc in docs
    }


def test_a_pipeline_keeps_its_answers_and_saves_again(stored, tmp_path):
    expected, nlp = srsly.read_json(stored / "answers.json"), spacy.load(stored / "pipeline")
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path)):
        assert answers(copy.pipe(expected)) == expected


def test_matched_types_corrections_and_listed_names_in_format_2(tmp_path):
    expected = srsly.read_json(unpacked(2, tmp_path) / "answers.json")
    # Its layers compute in integers on some CPUs, and in floats on others.
    assert answers(spacy.load(tmp_path / "pipeline").pipe(expected), tolerance=0.05) == expected


def test_annotated_docs(stored):
    docs = DocBin().from_disk(stored / "annotated.spacy").get_docs(spacy.blank("en").vocab)
    assert answers(docs) == srsly.read_json(stored / "answers.json")


def test_soft_labels_train_a_student(stored):
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types", config={"model": toy.MODELS["cnn"]})
    docs = list(read_docs(stored / "soft.spacy", nlp.vocab))
    assert list(teacher_labels(docs[0])) == [(1, 3), (5, 6)]
    toy.train(nlp, [Example(nlp.make_doc(doc.text), doc) for doc in docs], steps=40)
    assert nlp.evaluate(toy.examples(nlp))["fine_strict"] == 1
