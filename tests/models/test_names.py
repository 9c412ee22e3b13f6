import numpy as np
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_fnet import pretrained
from spacy_fnet.layers.convolution import SHAPE_VALUES, sentence_rows
from spacy_fnet.models.name_keys import SpanHasher, as_keys, hash_text
from spacy_fnet.models.name_table import NameTable, pack_table
from spacy_fnet.models.token_features import name_matches, token_shapes, word_reader
from spacy_fnet.models.windows import LINE_BREAK, WIDE_SPACE, MentionBatch, find_windows

nlp = spacy.blank("en")


def keys(*names):
    return as_keys(np.array([hash_text(name)[0] for name in names], dtype=np.uint64))


def read(*texts):
    docs = list(nlp.pipe(texts))
    windows = find_windows(MentionBatch(docs, [[] for _ in docs]), everywhere=True)
    tokenizer = (pretrained.find("en") / pretrained.TOKENIZER).read_text("utf-8")
    return windows, word_reader(tokenizer).read(windows)


@given(st.lists(st.text("abZé9 .-&", max_size=8), min_size=1, max_size=12), st.data())
def test_a_spans_key_is_that_of_its_text(tokens, data):
    first = data.draw(st.integers(0, len(tokens) - 1))
    last = data.draw(st.integers(first, len(tokens) - 1))
    hasher = SpanHasher(*np.array(list(map(hash_text, tokens)), dtype=np.uint64).T)
    assert hasher.keys([first], [last]) == keys("".join(tokens[first : last + 1]))


def test_spellings_that_are_one_name():
    assert len(set(keys("Côte d'Ivoire", "COTE D’IVOIRE", "#CotedIvoire"))) == 1
    assert len(set(keys("AT&T", "AT and T"))) == 1
    assert len(set(keys("C", "C++", "ab", "ba"))) == 4


@given(st.sets(st.integers(0, 2**32 - 1), min_size=2, max_size=50))
def test_the_table_holds_its_keys_and_no_others(numbers):
    absent, *present = numbers
    ids = np.arange(60_000, 60_000 + len(present))
    table = NameTable(**pack_table(np.array(present, dtype=np.uint32), ids, np.zeros((1, 7))))
    assert table.look_up(np.array([absent, *present], dtype=np.uint32)).tolist() == [0, *ids]


def test_each_token_gets_its_own_entry_and_the_longest_names_round_it():
    names = keys("York", "New York", "New York Stock Exchange", "Exchange Rate")
    table = NameTable(**pack_table(names, np.arange(1, 5), np.zeros((5, 7))))
    windows, words = read("The New York Stock Exchange", "Rate")
    assert name_matches(table, words, windows.lengths).tolist() == [
        [0, 0, 0, 0],
        [0, 3, 0, 0],
        [1, 0, 2, 3],
        [0, 0, 0, 3],
        [0, 0, 3, 0],
        [0, 0, 0, 0],
    ]


def test_tokens_see_the_whitespace_that_was_left_out():
    shapes = token_shapes(*read("Ada\r\nBo\tCy Di  Ed")) % SHAPE_VALUES
    assert shapes[:, 2].tolist() == [0, LINE_BREAK, WIDE_SPACE, 0, 0]
    assert shapes[:, 3].tolist() == [LINE_BREAK, WIDE_SPACE, 0, 0, 0]


def test_a_convolution_never_crosses_into_another_sentence():
    rows = sentence_rows(torch.tensor([3, 1])).neighbours[2]
    assert rows.view(-1, 3).tolist() == [[4, 0, 2], [4, 1, 4], [0, 2, 4], [4, 3, 4]]
