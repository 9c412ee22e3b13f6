import math

import pytest
import spacy
from spacy.tokens import Doc

from spacy_fnet.pipeline.scoring import GoldResult
from spacy_fnet.reports import analysis
from spacy_fnet.reports.coverage import coverage_curve
from spacy_fnet.taxonomy.paths import with_ancestors

VOCAB = spacy.Vocab()


def result(gold, predicted):
    return GoldResult(Doc(VOCAB, ["Ada"])[:], with_ancestors([gold]), predicted)


RIGHT = result("/a/x", {"/a": 0.9, "/a/x": 0.8})
WRONG_LEAF = result("/a/x", {"/a": 0.9, "/a/y": 0.4})
WRONG_TOP = result("/b", {"/a": 0.7, "/a/y": 0.6})
UNTYPED = result("/b", {})


def test_coverage_follows_backing_off():
    curve = coverage_curve([RIGHT, WRONG_LEAF, WRONG_TOP, UNTYPED])
    points = {point.threshold: point[1:] for point in curve}
    assert points[0] == (0.75, 1 / 3, 0.75, 1 / 3)
    assert points[0.5] == (0.5, 0.5, 0.75, 2 / 3)
    assert points[0.8] == (0.25, 1, 0.5, 1)
    assert points[0.99] == (0, None, 0, None)


def test_errors_and_confusions_are_ranked():
    results = [RIGHT, WRONG_LEAF, UNTYPED, WRONG_TOP, WRONG_LEAF]
    assert analysis.confident_errors(results) == [WRONG_TOP, WRONG_LEAF, WRONG_LEAF]
    assert [(*pair, len(own)) for *pair, own in analysis.confusions(results)] == [
        (["/a/x"], ["/a/y"], 2),
        (["/b"], [], 1),
        (["/b"], ["/a/y"], 1),
    ]


@pytest.mark.parametrize("copies", [1, 4])
def test_intervals_match_the_binomial_over_docs(copies):
    docs = [[result("/a", {path: 1.0})] * copies for path in ["/a", "/b"] * 200]
    results = [each for doc in docs for each in doc]
    margin = 1.96 * math.sqrt(0.25 / 400)
    interval = analysis.bootstrap_intervals(results)["fine_strict"]
    assert interval == pytest.approx([0.5 - margin, 0.5 + margin], abs=0.008)
