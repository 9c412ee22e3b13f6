import numpy
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab

from spacy_fnet.errors import UserError
from spacy_fnet.io import shards
from spacy_fnet.io.packing import Packer
from spacy_fnet.io.shards import read_docs, write_docs
from spacy_fnet.io.typed import TypedText

WORDS = st.lists(st.sampled_from(["a", "Zoë", "北", "PERSON", "x y", "\n", "😀"]), min_size=1)


def describe(doc):
    return (
        [(t.text, t.whitespace_, t.is_sent_start, t.ent_iob_, t.ent_type_) for t in doc],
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
        doc.ents = [Span(doc, 0, 1, "Thing")]
        doc.cats = {"news": 1.0}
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
    DocBin(docs=originals).to_disk(path)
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
