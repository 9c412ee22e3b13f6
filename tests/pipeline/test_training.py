import numpy as np
import pytest
import spacy
import toy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_fnet.errors import UserError

LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}


def beside_ner(tok2vec=toy.TOK2VEC):
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": tok2vec})
    nlp.add_pipe("ner", config={"model": {"tok2vec": LISTENER}})
    nlp.add_pipe("fine_types", config={"model": {**toy.MODELS["tok2vec"], "tok2vec": LISTENER}})
    data = toy.examples(nlp)
    for example in data:
        doc = example.reference
        doc.ents = [Span(doc, span.start, span.end, "NAME") for span in doc.spans["fine_types"]]
    return toy.train(nlp, data), data


@pytest.mark.parametrize("loss", ["PartialHinge", "TreeSoftmax", "Ranking"])
def test_each_loss_learns_deep_and_shallow_types(loss):
    sentences = toy.SENTENCES | {
        "Di Ray waved.": {"Di Ray": "/person"},
        "Ed Poe sang.": {"Ed Poe": "/person/artist/singer"},
    }
    nlp = toy.trained("fast", sentences, steps=60, loss={"@losses": f"spacy_fnet.{loss}.v1"})
    assert nlp.evaluate(toy.examples(nlp, sentences))["fine_strict"] == 1


@pytest.mark.parametrize("loss", ["PartialHinge", "TreeSoftmax"])
def test_multi_path_learns_both_branches(loss):
    sentences = toy.SENTENCES | {"Al Roe ran.": {"Al Roe": "/person/artist /person/politician"}}
    nlp = toy.trained(
        "fast", sentences, steps=60, multi_path=True, loss={"@losses": f"spacy_fnet.{loss}.v1"}
    )
    assert nlp.evaluate(toy.examples(nlp, sentences))["fine_strict"] == 1


def test_nom_and_chinese():
    sentences = {"鲸鱼在海里。": {"鲸鱼": "/动物/鱼"}, "他住在北京。": {"北京": "/地点/城市"}}
    for model in (
        {**toy.MODELS["paper"], "mention_width": 0},
        {"@architectures": "spacy_fnet.FastTyper.v1"},
    ):
        nlp = toy.trained(model, sentences, lang="zh", steps=15)
        assert nlp.evaluate(toy.examples(nlp, sentences))["fine_strict"] == 1


def test_beside_an_ner_and_after_replacing_the_listener():
    nlp, data = beside_ner()
    scores = nlp.evaluate(data)
    assert scores["ents_f"] == scores["fine_strict"] == 1
    with nlp.select_pipes(disable=["tok2vec", "ner"]), pytest.raises(UserError, match="no output"):
        nlp.evaluate(data)
    nlp.replace_listeners("tok2vec", "fine_types", ["model.tok2vec"])
    host = toy.add_ruler(spacy.blank("en"))
    host.add_pipe("fine_types", source=nlp)
    assert toy.types(host(toy.TEXT)) == toy.SENTENCES[toy.TEXT]


def test_spacys_ner_can_share_the_fast_encoder():
    nlp, data = beside_ner(
        {
            "@architectures": "spacy_fnet.FastTok2Vec.v1",
            "embedding_width": 16,
            "width": 8,
            "dropout": 0.0,
        }
    )
    assert toy.types(nlp(toy.TEXT)) == toy.SENTENCES[toy.TEXT]
    assert nlp("").tensor.shape == (0, 32)


def test_a_batch_with_no_mentions_still_trains_the_shared_encoder():
    nlp, data = beside_ner()
    for example in data:
        example.reference.spans["fine_types"] = []
    before = nlp.get_pipe("tok2vec").model.to_bytes()
    nlp.update(data, sgd=nlp.create_optimizer())
    assert nlp.get_pipe("tok2vec").model.to_bytes() != before


def test_misaligned_overlapping_and_unknown_gold_is_all_scored(tiny_pipeline):
    nlp = spacy.load(tiny_pipeline)
    reference = Doc(nlp.vocab, words=["Ada", "Quill", "saw", "Du", "luth"], spaces=[1, 1, 1, 0, 0])
    spans = [(0, 2, "/person/politician"), (1, 2, "/person/politician"), (3, 4, "/planet")]
    reference.spans["fine_types"] = [Span(reference, *span) for span in spans]
    for text in (reference.text, "  Ada  Quill saw Duluth"):
        with pytest.warns(UserWarning, match="count as misses: /planet"):
            per_type = nlp.evaluate([Example(nlp.make_doc(text), reference)])["fine_per_type"]
        assert per_type["/person"]["support"] == 2
        assert per_type["/planet"] == {"p": 0, "r": 0, "f": 0, "support": 1}


def test_missing_gold_and_unknown_types_say_what_to_do():
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types", config={"model": toy.MODELS["fast"]})
    bare = [Example.from_dict(nlp.make_doc("Hello there"), {})]
    with pytest.raises(UserError, match="gold_preproc"):
        nlp.initialize(lambda: bare)
    nlp.initialize(lambda: toy.examples(nlp)[:1])
    with pytest.raises(UserError, match="gold_preproc"):
        nlp.evaluate(bare)
    with pytest.raises(UserError, match="add_label"):
        nlp.update(toy.examples(nlp))


def test_label_data_stands_in_for_the_examples(tiny_pipeline):
    source = spacy.load(tiny_pipeline).get_pipe("fine_types")
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("fine_types", config={"model": toy.MODELS["fast"]})
    nlp.config["initialize"]["components"]["fine_types"] = {"labels": source.label_data}
    nlp.initialize(lambda: toy.examples(nlp)[:1])
    assert pipe.label_data == source.label_data


def test_a_frozen_encoder_reads_each_mention_once_and_stays_put(tiny_pipeline, monkeypatch):
    source = spacy.load(tiny_pipeline)
    nlp = toy.add_ruler(spacy.blank("en"))
    pipe = nlp.add_pipe("fine_types", config={"freeze_encoder": True})
    renamed = {
        text: {name: f"/new{path}" for name, path in own.items()}
        for text, own in toy.SENTENCES.items()
    }
    data = toy.examples(nlp, renamed)
    pipe.initialize(lambda: data, nlp=nlp, start_from=tiny_pipeline)

    encoder, calls = pipe.model.get_ref("encoder"), []
    forward = encoder._func
    monkeypatch.setattr(
        encoder, "_func", lambda *args, **kwargs: calls.append(1) or forward(*args, **kwargs)
    )
    pipe.reminders, optimizer = [], nlp.create_optimizer()
    for _ in range(10):
        nlp.update(data, sgd=optimizer)
    assert len(calls) == 1
    doc = nlp(toy.TEXT)
    assert toy.types(doc) == renamed[toy.TEXT]
    np.testing.assert_allclose(
        pipe.encode([doc])[0], source.get_pipe("fine_types").encode([doc])[0]
    )


def test_transfer_takes_the_architecture_and_keeps_shared_embeddings(tiny_pipeline, tmp_path):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("fine_types")
    pipe.initialize(list, nlp=nlp, labels=["/person/politician", "/ship"], start_from=tiny_pipeline)
    nlp.to_disk(tmp_path)

    def row(path):
        pipe = spacy.load(path).get_pipe("fine_types")
        head = pipe.model.get_ref("head").shims[0].module
        return head.embeddings[pipe.labels.index("/person/politician")].tolist()

    assert pipe.labels == ("/person", "/ship", "/person/politician")
    assert row(tmp_path) == row(tiny_pipeline)


def test_an_added_type_leaves_the_others_and_can_be_trained():
    nlp = toy.add_ruler(toy.trained("paper"))
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.01
    nlp.update(toy.examples(nlp), sgd=optimizer)
    pipe = nlp.get_pipe("fine_types")
    added = ["/vehicle/ship", "/location/city/capital", "/organization/club", "/person/politician"]
    assert [pipe.add_label(path) for path in added] == [1, 1, 1, 0]
    assert [toy.types(doc) for doc in nlp.pipe(toy.SENTENCES)] == list(toy.SENTENCES.values())
    data = toy.examples(nlp, toy.SENTENCES | {"The Gull set sail.": {"Gull": "/vehicle/ship"}})
    for _ in range(30):
        nlp.update(data, sgd=optimizer)
    assert nlp.evaluate(data)["fine_strict"] == 1
