import numpy as np
import pytest

from spacy_fnet.taxonomy.decoding import Decoder
from spacy_fnet.taxonomy.interpreter import Interpreter
from spacy_fnet.taxonomy.label_evidence import EvidenceTable, fit_evidence
from spacy_fnet.taxonomy.metrics import calibration_error, score_types
from spacy_fnet.taxonomy.namesakes import share_among_namesakes
from spacy_fnet.taxonomy.paths import with_ancestors
from spacy_fnet.taxonomy.tree import TypeTree


def sets(*mentions):
    return [with_ancestors(labels.split()) for labels in mentions]


def test_metrics_on_a_worked_example():
    scores = score_types(sets("/a/b", "/a/b", "/c", "/c"), sets("/a/b", "/a", "/a/b", ""))
    assert scores["fine_strict"] == 1 / 4
    precision, recall = (1 + 1 + 0) / 3, (1 + 1 / 2) / 4
    assert scores["fine_macro_f"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert scores["fine_micro_f"] == pytest.approx(2 * 3 / (5 + 6))
    assert scores["fine_per_type"]["/a/b"] == {"p": 0.5, "r": 0.5, "f": 0.5, "support": 2}
    assert score_types([], [])["fine_strict"] == 0


def test_calibration_cures_overconfidence_on_new_mentions():
    rng, tree, decoder = (
        np.random.default_rng(0),
        TypeTree(["/a/x", "/a/y", "/b/x", "/b/y"]),
        Decoder(),
    )
    logits = rng.normal(size=(6000, len(tree)))
    ends = tree.end_probabilities(tree.probabilities(logits))
    truth = [tree.labels[rng.choice(len(tree), p=row)] for row in ends]
    scores, fit, new = 4 * logits, slice(3000), slice(3000, None)
    probabilities = tree.probabilities(scores)

    def error(interpreter):
        last = [
            list(t.items())[-1]
            for t in interpreter.decode(decoder, scores[new], probabilities[new])
        ]
        paths, confidence = map(np.array, zip(*last, strict=True))
        return calibration_error(confidence, paths == truth[new])

    raw = Interpreter(tree, 1.0, independent=False)
    gold = tree.mask(sets(*truth[fit]))
    assert error(raw) > 0.2
    assert error(raw.calibrated(decoder, scores[fit], probabilities[fit], gold)) < 0.04


def test_label_evidence_covers_conll_and_ignores_the_unknown():
    tree = TypeTree(["/person", "/place"])
    gold = tree.mask([["/person"]] * 50 + [["/place"]] * 50)
    table = EvidenceTable(tree, fit_evidence(tree, ["PERSON"] * 50 + ["GPE"] * 50, gold))
    person, per, loc, other = table.lookup(["PERSON", "PER", "LOC", "WIDGET"])
    assert person[0] > 0 > person[1]
    assert (per == person).all()
    assert loc[1] > 0 > loc[0]
    assert not other.any()


def test_namesakes_move_the_unsure_within_their_document_only():
    tree = TypeTree(["/city", "/person"])
    rows = np.array([[0.01, 0.99], [0.6, 0.4], [0.99, 0.01], [0.6, 0.4]])
    first = [("George", "Washington"), ("Washington",), ("Washington",)]
    shared = share_among_namesakes(tree, rows, [first, [("Washington",)]])
    assert shared.argmax(axis=1).tolist() == [1, 1, 0, 0]
    assert (shared[[0, 3]] == rows[[0, 3]]).all()


def test_repeating_a_name_does_not_inflate_its_score():
    rows = np.tile([0.6, 0.4], (50, 1))
    assert share_among_namesakes(TypeTree(["/a", "/b"]), rows, [[("X",)] * 50]) == pytest.approx(
        rows
    )
