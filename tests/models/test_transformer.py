import shutil

import pytest
import spacy
import srsly
import toy
from spacy.cli import package
from spacy.tokens import Doc
from tokenizers import Tokenizer

from spacy_fnet.errors import UserError
from spacy_fnet.models.torch_layer import torch_layers
from spacy_fnet.models.word_pieces import WordPieces


def own(tiny_encoder):
    return {"@architectures": "spacy_fnet.TransformerTyper.v1", "name": str(tiny_encoder)}


def listening(tiny_encoder, spans):
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": str(tiny_encoder), "get_spans": spans}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    model = {"@architectures": "spacy_fnet.Tok2VecTyper.v1", "tok2vec": listener, "hidden_width": 0}
    nlp.add_pipe("fine_types", config={"model": model})
    return toy.add_ruler(toy.train(nlp, toy.examples(nlp)))


@pytest.fixture(scope="module", params=["own", "listener"])
def nlp(request, tiny_encoder):
    if request.param == "own":
        return toy.add_ruler(toy.trained(own(tiny_encoder)))
    return listening(tiny_encoder, {"@span_getters": "spacy_fnet.sentence_windows.v1"})


@pytest.mark.parametrize(
    "before",
    ["", "\n\n Hello there.\n\n", "Nothing happened that day. " * 200, "x" * 10_000 + " . "],
    ids=len,
)
def test_a_late_mention_is_typed_as_an_early_one(nlp, before):
    assert toy.types(nlp(before + toy.TEXT)) == toy.SENTENCES[toy.TEXT]


def test_every_place_in_an_endless_sentence_is_read(nlp):
    """One of the spans crosses each window's edge, and some follow a huge token."""
    words = ["ünïcödé"] * 150 + ["y" * 10_000] + ["Duluth"] * 100
    docs = [Doc(nlp.vocab, words=words) for _ in range(2)]
    for shift, doc in enumerate(docs):
        doc.ents = [("NAME", start, start + 2) for start in range(shift, len(words) - 1, 2)]
    docs = list(nlp.pipe(docs, disable=["entity_ruler"]))
    for vectors in nlp.get_pipe("fine_types").encode(docs):
        assert (abs(vectors[:, :32]).sum(axis=1) > 1).all()


def test_empty_docs_and_batches_agree(nlp):
    texts = ["", " ", *toy.SENTENCES]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        for ent, alone in zip(doc.ents, nlp(text).ents, strict=True):
            assert ent._.fine_type_scores == pytest.approx(alone._.fine_type_scores, abs=1e-4)


def test_a_saved_pipeline_does_not_need_its_encoders_source(tiny_encoder, tmp_path):
    shutil.copytree(tiny_encoder, tmp_path / "source")
    toy.trained(own(tmp_path / "source"), factory="fine_entities").to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "source")
    assert toy.types(spacy.load(tmp_path / "saved")(toy.TEXT)) == toy.SENTENCES[toy.TEXT]


def test_a_shared_transformer_that_cuts_text_off_is_named(tiny_encoder):
    nlp = listening(tiny_encoder, {"@span_getters": "spacy-transformers.doc_spans.v1"})
    with pytest.raises(UserError, match="sentence_windows"):
        nlp("Nothing happened that day. " * 30 + toy.TEXT)


def test_a_package_requires_spacy_transformers(tiny_encoder, tmp_path):
    host = spacy.blank("en")
    host.add_pipe("fine_types", source=toy.trained(own(tiny_encoder), steps=1))
    host.to_disk(tmp_path / "saved")
    (tmp_path / "out").mkdir()
    package(tmp_path / "saved", tmp_path / "out", name="mine", version="1", create_sdist=False)
    requirements = srsly.read_json(tmp_path / "out/en_mine-1/meta.json")["requirements"]
    assert "spacy-transformers>=2.0,<3" in requirements


@pytest.mark.parametrize(
    "model",
    [
        {"@architectures": "spacy_fnet.TransformerTyper.v1", "name": "nobody/nothing"},
        {**toy.MODELS["cnn"], "pieces": "nobody/nothing"},
    ],
)
def test_a_model_that_cannot_be_fetched_is_one_line(model, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match="Could not get the model 'nobody/nothing'") as caught:
        toy.trained(model)
    assert "\n" not in str(caught.value)


def test_byte_level_pieces_are_those_of_a_words_start(tiny_encoder):
    nlp = toy.trained({**toy.MODELS["fast"], "pieces": str(tiny_encoder)}, steps=1)
    layers = torch_layers(nlp.get_pipe("fine_types").model)
    (codes,) = WordPieces(layers["piece_lstm"].notes["tokenizer"]).encode_tokens(["Ada"])
    tokenizer = Tokenizer.from_file(str(tiny_encoder / "tokenizer.json"))
    assert [code >> 2 for code in codes] == tokenizer.encode(" Ada").ids
