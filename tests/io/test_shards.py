import numpy
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab

from spacy_fnet.errors import UserError
from spacy_fnet.io import shards
from spacy_fnet.io.packing import Packer, TypedText
from spacy_fnet.io.shards import read_docs, write_docs, write_resumably

WORDS = st.lists(st.sampled_from(["a", "Zoë", "北", "PERSON", "x y", "\n", "😀"]), min_size=1)


def describe(doc):
    return (
        [(t.text, t.whitespace_, t.is_sent_start, t.ent_iob_, t.ent_type_) for t in doc],
        [(t.tag_, t.pos_, t.lemma_, str(t.morph), t.dep_, t.head.i, t.norm_) for t in doc],
        [(t.ent_kb_id_, t.ent_id_, t.n_lefts, t.n_rights) for t in doc],
        doc.user_data,
        {
            key: (
                group.name,
                group.attrs,
                [(s.start, s.end, s.start_char, s.end_char, s.label_, s.kb_id_) for s in group],
            )
            for key, group in doc.spans.items()
        },
        doc.cats,
        doc.has_unknown_spaces,
    )


def offsets(words):
    places = st.integers(0, len(words))
    return st.lists(st.tuples(places, places).filter(lambda pair: pair[0] < pair[1]), max_size=3)


@st.composite
def docs(draw):
    words = draw(WORDS)
    flags = st.lists(st.booleans(), min_size=len(words), max_size=len(words))
    doc = Doc(Vocab(), words, draw(st.none() | flags), sent_starts=draw(st.none() | flags))
    if draw(st.booleans()):
        doc.ents = [Span(doc, 0, 1, "Thing", kb_id="Q2", span_id="thing-1")]
        doc.cats = {"news": 1.0}
    if draw(st.booleans()):
        doc[-1].tag_, doc[-1].pos_, doc[-1].lemma_, doc[-1].norm_ = "NNS", "NOUN", "lemma", "norm"
        doc[-1].set_morph("Number=Plur")
        doc.user_data = {"id": 7, ("._.", "note", 0, 1): "text"}
    if draw(st.booleans()):
        for token in doc:
            token.head, token.dep_ = doc[0], "ROOT" if token.i == 0 else "own_label"
    for key in draw(st.sets(st.sampled_from(["fine_types", "other"]))):
        spans = [Span(doc, *pair, "/a/b", kb_id="Q1") for pair in draw(offsets(words))]
        doc.spans[key] = SpanGroup(doc, name="same", spans=spans, attrs={"scores": [0.5]})
    return doc


def numbered(count):
    vocab = Vocab()
    return (Doc(vocab, ["doc", str(number)]) for number in range(count))


@settings(max_examples=40)
@given(st.lists(docs(), max_size=3))
def test_docs_survive_and_spacy_reads_them_alike(tmp_path_factory, originals):
    path = tmp_path_factory.mktemp("shards") / "out.spacy"
    expected = list(map(describe, originals))
    assert write_docs(originals, path) == len(originals)
    assert list(map(describe, read_docs(path, Vocab()))) == expected
    assert list(map(describe, DocBin().from_disk(path).get_docs(Vocab()))) == expected
    DocBin(docs=originals, store_user_data=True).to_disk(path)
    assert list(map(describe, read_docs(path, Vocab()))) == expected


@settings(max_examples=40)
@given(st.data(), WORDS, st.booleans())
def test_typed_text_is_written_as_its_doc_would_be(data, words, is_sentence):
    spaces = [data.draw(st.booleans()) for _ in words]
    mentions = dict.fromkeys(sorted(data.draw(offsets(words))), ("/a", "/b/c"))
    shard = Packer()
    shard.add(TypedText(words, bytes(spaces), mentions, is_sentence, partial=True))
    starts = [index == 0 for index in range(len(words))] if is_sentence else None
    doc = Doc(Vocab(), words, spaces, sent_starts=starts)
    doc.spans["fine_types"] = [Span(doc, *at, path) for at in mentions for path in mentions[at]]
    doc.spans["fine_types"].attrs["partial"] = True
    (written,) = DocBin().from_bytes(shard.to_bytes()).get_docs(Vocab())
    assert describe(written) == describe(doc)


def test_arrays_in_span_attrs_survive(tmp_path):
    (doc,) = numbered(1)
    scores = numpy.arange(600_000, dtype="float32").reshape(2, -1)
    doc.spans["soft"] = SpanGroup(doc, attrs={"scores": scores})
    write_docs([doc], tmp_path / "out.spacy")
    (read,) = read_docs(tmp_path / "out.spacy", Vocab())
    assert numpy.array_equal(read.spans["soft"].attrs["scores"], scores)


def test_a_large_corpus_is_a_folder_that_spacy_reads(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_TOKENS", 10)
    path = tmp_path / "out.spacy"
    write_docs(numbered(1), path)
    write_docs(numbered(23), path)
    assert len(list(path.glob("*.spacy"))) == 5
    examples = spacy.training.Corpus(path)(spacy.blank("xx"))
    assert [int(example.reference[1].text) for example in examples] == list(range(23))
    write_docs(numbered(2), path)
    assert path.is_file()
    assert list(tmp_path.iterdir()) == [path]


def test_a_failure_leaves_the_old_corpus(tmp_path):
    def failing():
        yield from numbered(5)
        raise UserError("bad record")

    path = tmp_path / "out.spacy"
    write_docs(numbered(1), path)
    with pytest.raises(UserError):
        write_docs(failing(), path)
    assert len(list(read_docs(path, Vocab()))) == 1
    assert list(tmp_path.iterdir()) == [path]


def test_resumable_writing_keeps_a_docs_own_user_data_only(tmp_path):
    def process(docs):
        for doc in docs:
            doc.user_data["activations"] = object()
        return docs

    path, (doc,) = tmp_path / "out.spacy", numbered(1)
    doc.user_data["id"] = 7
    write_resumably([doc], process, path, Vocab(), job="a", part_size=2)
    with pytest.raises(UserError, match="holds no text"):
        write_resumably([], process, path, Vocab(), job="a", part_size=2)
    assert [doc.user_data for doc in read_docs(path, Vocab())] == [{"id": 7}]
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    path = tmp_path / "all.spacy"
    write_docs(numbered(1), path / "mine.spacy")
    with pytest.raises(UserError, match="mine.spacy"):
        write_docs(numbered(1), path)
    assert (path / "mine.spacy").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.spacy", "no such corpus"), ("empty", "holds no"), ("cut.spacy", "damaged")],
)
def test_unreadable_corpora(tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.spacy").write_bytes(DocBin(docs=numbered(9)).to_bytes()[:-20])
    with pytest.raises(UserError, match=f"{name}: .*{message}"):
        list(read_docs(tmp_path / name, Vocab()))
