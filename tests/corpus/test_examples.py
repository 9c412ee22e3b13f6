import random

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_fnet.corpus import examples
from spacy_fnet.errors import UserError
from spacy_fnet.io import shards
from spacy_fnet.io.shards import write_docs


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def reader(path, **settings):
    block = {"@readers": "spacy_fnet.Corpus.v1", "path": path and str(path), **settings}
    return spacy.registry.resolve({"corpus": block})["corpus"]


def typed(nlp, numbers):
    for number in numbers:
        doc = Doc(nlp.vocab, [str(number), "can't"], [True, False] if number % 2 else None)
        doc.spans["fine_types"] = [Span(doc, 0, 1, "/number")]
        yield doc


def numbers(corpus, nlp):
    return [int(example.reference[0].text) for example in corpus(nlp)]


def test_examples_are_those_of_spacys_reader(nlp, tmp_path):
    def describe(example):
        tokens = [[token.text_with_ws for token in doc] for doc in (example.x, example.y)]
        return tokens, len(example.x.spans), [s.label_ for s in example.y.spans["fine_types"]]

    path = tmp_path / "a.spacy"
    write_docs([nlp(""), *typed(nlp, range(4))], path)
    theirs = list(map(describe, spacy.training.Corpus(path)(nlp)))
    assert list(map(describe, reader(path)(nlp))) == theirs
    assert list(map(describe, reader(path, limit=3)(nlp))) == theirs[:3]


@pytest.mark.parametrize("kept_tokens", [0, 1000])
def test_each_epoch_mixes_all_files_in_a_new_seeded_order(nlp, tmp_path, monkeypatch, kept_tokens):
    monkeypatch.setattr(shards, "SHARD_TOKENS", 50)
    monkeypatch.setattr(examples, "KEPT_TOKENS", kept_tokens)
    write_docs(typed(nlp, range(100)), tmp_path / "a.spacy")
    write_docs(typed(nlp, range(100, 200)), tmp_path / "b.spacy")
    corpus = reader(tmp_path, shuffle=True)
    random.seed(0)
    first, second = numbers(corpus, nlp), numbers(corpus, nlp)
    assert first != second
    assert sorted(first) == sorted(second) == list(range(200))
    assert {number // 25 for number in first[:50]} == set(range(8))
    random.seed(0)
    assert numbers(reader(tmp_path, shuffle=True), nlp) == first
    assert (set(corpus(nlp)) == set(corpus(nlp))) == bool(kept_tokens)


def test_another_pipeline_gets_docs_in_its_own_vocab(nlp, tmp_path):
    write_docs(typed(nlp, [1]), tmp_path / "a.spacy")
    corpus, other = reader(tmp_path / "a.spacy"), spacy.blank("xx")
    assert next(corpus(nlp)).reference.vocab is nlp.vocab
    assert next(corpus(other)).reference.vocab is other.vocab


def test_unusable_corpora(nlp, tmp_path):
    with pytest.raises(UserError, match="--paths.train"):
        reader(None)
    doc = nlp("Nothing here")
    doc.spans["fine_types"] = []
    write_docs([doc], tmp_path / "a.spacy")
    with pytest.raises(UserError, match="a.spacy: no gold types"):
        list(reader(tmp_path / "a.spacy")(nlp))
