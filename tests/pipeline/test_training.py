from dataclasses import replace

import numpy as np
import pytest
import spacy
import toy
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Adam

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


@pytest.mark.parametrize("shared", [True, False])
def test_the_fast_encoder_as_a_tok2vec_survives_saving(shared, tmp_path):
    fast = {
        "@architectures": "spacy_fnet.FastTok2Vec.v1",
        "embedding_width": 16,
        "width": 8,
        "dropout": 0.0,
    }
    if shared:
        nlp, _ = beside_ner(fast)
        assert nlp("").tensor.shape == (0, 32)
    else:
        nlp = toy.add_ruler(toy.trained({**toy.MODELS["tok2vec"], "tok2vec": fast}))
    nlp.to_disk(tmp_path)
    assert toy.types(spacy.load(tmp_path)(toy.TEXT)) == toy.SENTENCES[toy.TEXT]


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
    assert nlp.evaluate(bare)["fine_strict"] is None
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
    pipe.state, optimizer = replace(pipe.state, rehearsal_examples=()), nlp.create_optimizer()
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


def test_a_configured_loss_is_used_on_resuming_and_the_default_follows_the_weights(tmp_path):
    toy.trained("fast", loss={"@losses": "spacy_fnet.TreeSoftmax.v1"}).to_disk(tmp_path)
    config = spacy.util.load_config(tmp_path / "config.cfg")

    def resumed(loss):
        config["components"]["fine_types"]["loss"] = loss
        config.to_disk(tmp_path / "config.cfg")
        nlp = spacy.load(tmp_path)
        nlp.update(toy.examples(nlp), sgd=nlp.resume_training())
        return nlp.get_pipe("fine_types").state.decoder

    assert not resumed(None).independent
    with pytest.warns(UserWarning, match="another kind of loss"):
        assert resumed({"@losses": "spacy_fnet.PartialHinge.v1"}).independent


def test_use_averages_reaches_the_torch_layers():
    nlp = toy.trained("cnn", steps=1)
    optimizer, data = Adam(0.05, use_averages=True), toy.examples(nlp)
    for _ in range(5):
        nlp.update(data, sgd=optimizer)
    head = nlp.get_pipe("fine_types").model.get_ref("head").shims[0]
    last = head.module.embeddings.detach().clone()
    with nlp.use_params(optimizer.averages):
        averaged = head.module.embeddings.detach().numpy().copy()
    np.testing.assert_array_equal(averaged, optimizer.averages[head.id, "embeddings"])
    assert not np.allclose(averaged, last)
    assert (head.module.embeddings == last).all()


def test_dropping_types_is_reported(tiny_pipeline, caplog, monkeypatch):
    monkeypatch.setattr(spacy.util.logger, "propagate", True)
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types").initialize(list, labels=["/person"], start_from=tiny_pipeline)
    assert "drops 8 of the 9" in caplog.text
