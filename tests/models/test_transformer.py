import shutil

import pytest
import spacy
import toy
import transformers
from spacy.tokens import Doc
from tokenizers import Tokenizer, models, pre_tokenizers

from spacy_fnet.errors import UserError


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A tiny BERT that takes a piece for each byte, which is the worst case for length."""
    folder = tmp_path_factory.mktemp("encoder")
    alphabet = ["[PAD]", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: row for row, piece in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=512
    ).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(alphabet), num_hidden_layers=1, **sizes)
    transformers.set_seed(0)
    model = transformers.BertModel(config)
    model.embeddings.position_embeddings.weight.data.zero_()
    model.save_pretrained(folder)
    return folder


def own(encoder):
    return {"@architectures": "spacy_fnet.TransformerTyper.v1", "name": str(encoder)}


def listening(encoder, spans):
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": str(encoder), "get_spans": spans}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    model = {"@architectures": "spacy_fnet.Tok2VecTyper.v1", "tok2vec": listener, "hidden_width": 0}
    nlp.add_pipe("fine_types", config={"model": model})
    return toy.add_ruler(toy.train(nlp, toy.examples(nlp)))


@pytest.fixture(scope="module", params=["own", "listener"])
def nlp(request, encoder):
    if request.param == "own":
        return toy.add_ruler(toy.trained(own(encoder)))
    return listening(encoder, {"@span_getters": "spacy_fnet.sentence_windows.v1"})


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


def test_a_saved_pipeline_does_not_need_its_encoders_source(encoder, tmp_path):
    shutil.copytree(encoder, tmp_path / "source")
    toy.trained(own(tmp_path / "source"), factory="fine_entities").to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "source")
    assert toy.types(spacy.load(tmp_path / "saved")(toy.TEXT)) == toy.SENTENCES[toy.TEXT]


def test_a_shared_transformer_that_cuts_text_off_is_named(encoder):
    nlp = listening(encoder, {"@span_getters": "spacy-transformers.doc_spans.v1"})
    with pytest.raises(UserError, match="sentence_windows"):
        nlp("Nothing happened that day. " * 30 + toy.TEXT)
