"""Sharing a trained model's types out among those of a new taxonomy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_fnet.taxonomy.entries import TypeEntry
from spacy_fnet.taxonomy.matching import Evidence, named_types, share_out
from spacy_fnet.taxonomy.tree import TypeTree

SOURCE = [
    TypeEntry("/place", "a building or other structure"),
    TypeEntry("/who", "a person"),
    TypeEntry("/place/city", "a city or town", nouns=("village",)),
    TypeEntry("/who/boss", nouns=("businessman", "chief executive")),
]


@pytest.mark.parametrize(
    ("entry", "column"),
    [
        (TypeEntry("/a/Cities"), 2),
        (TypeEntry("/x", "A small village that has a chief executive."), 2),
        (TypeEntry("/x", "the chief executive of a town"), 3),
        (TypeEntry("/businessmen"), 3),
        (TypeEntry("/OtherPER"), 1),
        (TypeEntry("/city/x", "an anatomical structure"), None),
    ],
)
def test_the_head_noun_names_a_source_type(entry, column):
    assert named_types([entry], SOURCE)[0].tolist() == [own == column for own in range(4)]


@given(st.integers(0, 1000), st.booleans())
def test_no_source_type_is_shared_out_more_than_once(seed, has_catch_all):
    paths = ["/a/b", "/a/c", "/d", *["/other"] * has_catch_all]
    parts = np.random.default_rng(seed).exponential(size=(4, len(paths), 4)) - 1
    found = Evidence(parts[0] > 1, *parts[1:].clip(min=0))
    tree, source = TypeTree(paths), TypeTree(own.path for own in SOURCE)
    shares = share_out(tree, [TypeEntry(path, "words") for path in paths], source, found)
    assert (shares >= 0).all() and not shares[tree.index["/a"]].any()
    totals = shares.sum(axis=0)
    assert totals == pytest.approx(1) if has_catch_all else (totals < 1).all()
