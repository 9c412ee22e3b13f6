import numpy as np
import pytest
from hypothesis import given
from strategies import problems

from spacy_fnet.errors import UserError
from spacy_fnet.taxonomy.decoding import DecodingRules
from spacy_fnet.taxonomy.paths import deepest, is_clean, lineage, with_ancestors
from spacy_fnet.taxonomy.score_decoder import ScoreDecoder
from spacy_fnet.taxonomy.tree import TypeCounts, TypeTree


def decode(tree, scores, independent=True, **settings):
    scores = np.asarray(scores, dtype=float)
    decoder = ScoreDecoder(tree, 1.0, independent)
    scored = decoder.adjust(scores, [""] * len(scores), [])
    return decoder.decode(DecodingRules(**settings), None, scored)


def counted(*mentions):
    counts = TypeCounts()
    for labels in mentions:
        counts.add(labels.split())
    return TypeTree([], counts)


def test_clean_compares_segments():
    assert is_clean(["/person", "/person/artist"])
    assert not is_clean(["/art", "/artist"])
    assert lineage("Person / Artist/") == ("/Person", "/Person/Artist")
    with pytest.raises(UserError, match="not a type"):
        lineage("/")


@given(problems())
def test_probabilities_are_a_distribution_over_paths(problem):
    tree, _, scores = problem
    probabilities = tree.probabilities(scores)
    ends = tree.end_probabilities(probabilities)
    assert ends.sum(axis=1) == pytest.approx(1)
    assert tree.sum_descendants(ends) == pytest.approx(probabilities)


@given(problems())
def test_default_decoder_gives_one_path_that_stops_only_where_gold_does(problem):
    tree, gold, scores = problem
    stops = {path for labels in gold for path in deepest(labels)}
    for types in decode(tree, scores):
        *_, last = types
        assert tuple(types) == lineage(last)
        assert last in stops or tree.is_leaf[tree.index[last]]
        assert list(types.values()) == sorted(types.values(), reverse=True)


@given(problems())
def test_threshold_is_the_papers_walk(problem):
    tree, _, scores = problem
    for row, types in zip(scores, decode(tree, scores, threshold=0.0), strict=True):
        walk, node = [], -1
        while len(children := np.flatnonzero(tree.parent == node)):
            node = children[row[children].argmax()]
            if walk and row[node] <= 0:
                break
            walk.append(tree.labels[node])
        assert list(types) == walk


@given(problems())
def test_several_paths_and_backing_off_never_contradict_the_tree(problem):
    tree, _, scores = problem
    for independent in (True, False):
        for types in decode(tree, scores, independent, multi_path=True, min_confidence=0.2):
            assert with_ancestors(types) == set(types)
            assert all(0.2 <= value <= 1 for value in types.values())


def test_multi_path_and_min_confidence():
    tree = counted("/p/actor", "/p/athlete", "/p/politician", "/q/x")
    scores = [[3, -3, 1.1, -2, 1, 0]]
    assert list(decode(tree, scores)[0]) == ["/p", "/p/actor"]
    assert list(decode(tree, scores, multi_path=True)[0]) == ["/p", "/p/actor", "/p/politician"]
    assert list(decode(tree, scores, min_confidence=0.9)[0]) == ["/p"]
    assert decode(tree, scores, min_confidence=1.0) == [{}]


def test_a_stray_coarse_label_does_not_open_a_stop():
    scores = [[1, -1, -2]]
    assert list(decode(counted("/p", *["/p/a", "/p/b"] * 5), scores)[0]) == ["/p"]
    assert list(decode(counted("/p", *["/p/a", "/p/b"] * 500), scores)[0]) == ["/p", "/p/a"]
