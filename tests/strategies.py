"""Random type trees, with gold types and scores over them."""

import numpy as np
from hypothesis import strategies as st

from spacy_fnet.taxonomy.tree import TypeCounts, TypeTree

# "a" and "ab" catch a comparison of substrings where segments are meant.
paths = st.lists(st.sampled_from(["a", "ab", "a b", "B"]), min_size=1, max_size=4).map(
    lambda names: "/" + "/".join(names)
)


@st.composite
def problems(draw):
    """A tree, the gold types of some mentions, and a row of scores for each."""
    gold = draw(st.lists(st.lists(paths, min_size=1, max_size=3), min_size=1, max_size=6))
    counts = TypeCounts()
    for labels in gold:
        counts.add(labels)
    tree = TypeTree(draw(st.lists(paths, max_size=5)), counts)
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    return tree, gold, rng.normal(size=(len(gold), len(tree))) * draw(st.sampled_from([0.5, 3]))
