import numpy as np
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_fnet import pretrained
from spacy_fnet.models import word_pieces
from spacy_fnet.models.windows import CORE, MARGIN, MentionBatch, find_windows

nlp = spacy.blank("en")


@st.composite
def batches(draw):
    docs, offsets = [], []
    for _ in range(draw(st.integers(1, 3))):
        runs = draw(
            st.lists(
                st.sampled_from([["word"], ["."], ["\n"], ["\n\n"], ["long"] * 70]), max_size=12
            )
        )
        docs.append(Doc(nlp.vocab, words=[word for run in runs for word in run]))
        edges = st.lists(st.integers(0, len(docs[-1])), min_size=2, max_size=2, unique=True)
        pairs = draw(st.lists(edges, max_size=4)) if runs else []
        offsets.append([tuple(sorted(pair)) for pair in pairs])
    return MentionBatch(docs, offsets)


def texts(doc, *offsets):
    windows = find_windows(MentionBatch([doc], [offsets]))
    rows = np.split(windows.tokens, np.cumsum(windows.lengths)[:-1])
    return [" ".join(doc[int(index)].text for index in own) for own in rows]


@given(batches(), st.sampled_from([1, 100, 5000]))
def test_every_mention_lies_whole_in_a_window_of_its_own_doc(batch, budget):
    tokens = [token for doc in batch.docs for token in doc]
    bounds, seen = batch.bounds(), []
    for chunk in find_windows(batch).chunks(budget):
        closings = np.cumsum(chunk.lengths)
        for (window, start, end), place in zip(chunk.mentions, chunk.order, strict=True):
            opening = closings[window] - chunk.lengths[window]
            assert opening <= start < end <= closings[window]
            assert (
                tokens[chunk.tokens[opening]].doc is tokens[chunk.tokens[closings[window] - 1]].doc
            )
            words = {index for index in range(*bounds[place]) if not tokens[index].is_space}
            assert words <= set(chunk.tokens[start:end]) <= set(range(*bounds[place]))
            seen.append(place)
    assert sorted(seen) == list(range(len(bounds)))


@given(batches())
def test_cores_cover_each_word_once_in_bounded_windows(batch):
    windows = find_windows(MentionBatch(batch.docs, [[] for _ in batch.docs]), everywhere=True)
    covered = sorted(index for start, end in windows.cores for index in windows.tokens[start:end])
    tokens = [token for doc in batch.docs for token in doc]
    assert covered == [index for index, token in enumerate(tokens) if not token.is_space]
    assert (windows.lengths <= CORE + 2 * MARGIN).all()


def test_only_sentences_with_a_mention_are_read():
    doc = nlp("Nothing here. Ada lives in St . Ives\nnow! More text.\r\n\r\nHEADLINE\n\nThe end")
    assert texts(doc, (3, 4)) == ["Ada lives in St . Ives now !"]
    assert texts(doc, (16, 17)) == ["HEADLINE"]


def test_the_docs_own_sentences_win():
    doc = Doc(nlp.vocab, ["Yahoo", "!", "grew", "Ada", "left"], sent_starts=[1, -1, -1, 1, -1])
    assert texts(doc, (0, 1)) == ["Yahoo ! grew"]


def test_the_piece_cache_is_bounded_and_unknown_text_stays_distinct(monkeypatch):
    monkeypatch.setattr(word_pieces, "CACHE_SIZE", 10)
    splitter = word_pieces.WordPieces(
        (pretrained.find("en") / pretrained.TOKENIZER).read_text("utf-8")
    )
    for number in range(50):
        doc = nlp(f"new{number} 鲸 鹤 \u200b")
        pieces, _, sizes = splitter.split(doc.to_array("ORTH"), nlp.vocab.strings)
    assert len(splitter._cache) <= 14
    assert sizes[1:].tolist() == [1, 1, 1]
    assert len(set(pieces[-3:])) == 3
