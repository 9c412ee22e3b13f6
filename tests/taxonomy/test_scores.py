from dataclasses import replace

import numpy as np
import pytest

from spacy_fnet.taxonomy.decoding import DecodingRules
from spacy_fnet.taxonomy.label_evidence import EvidenceTable, fit_evidence
from spacy_fnet.taxonomy.metrics import calibration_error, type_metrics
from spacy_fnet.taxonomy.paths import with_ancestors
from spacy_fnet.taxonomy.repeated_names import share_among_repeats
from spacy_fnet.taxonomy.schemes import Scheme
from spacy_fnet.taxonomy.score_decoder import ScoreDecoder
from spacy_fnet.taxonomy.tree import TypeTree
from spacy_fnet.training.calibrating import HeldOut, calibrate


def sets(*mentions):
    return [with_ancestors(labels.split()) for labels in mentions]


def test_metrics_on_a_worked_example():
    scores = type_metrics(sets("/a/b", "/a/b", "/c", "/c"), sets("/a/b", "/a", "/a/b", ""))
    assert scores["fine_strict"] == 1 / 4
    precision, recall = (1 + 1 + 0) / 3, (1 + 1 / 2) / 4
    assert scores["fine_macro_f"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert scores["fine_micro_f"] == pytest.approx(2 * 3 / (5 + 6))
    assert scores["fine_per_type"]["/a/b"] == {"p": 0.5, "r": 0.5, "f": 0.5, "support": 2}
    assert type_metrics([], [])["fine_strict"] == 0


def overconfident(factor):
    rng, tree = np.random.default_rng(0), TypeTree(["/a/x", "/a/y", "/b/x", "/b/y"])
    logits = rng.normal(size=(6000, len(tree)))
    ends = tree.end_probabilities(tree.probabilities(logits))
    truth = [tree.labels[rng.choice(len(tree), p=row)] for row in ends]
    return ScoreDecoder(tree, 1.0, independent=False), factor * logits, truth


def error(decoder, scores, truth, label=""):
    scored = decoder.adjust(scores, [label] * len(scores), [])
    last = [list(own.items())[-1] for own in decoder.decode(DecodingRules(), None, scored)]
    paths, confidence = map(np.array, zip(*last, strict=True))
    return calibration_error(confidence, paths == truth)


def test_calibration_cures_overconfidence_on_new_mentions():
    raw, scores, truth = overconfident(4)
    seen = HeldOut(scores[:3000], [[path] for path in truth[:3000]], [""] * 3000, [])
    fitted, _ = calibrate(raw, DecodingRules(), None, seen)
    assert error(raw, scores[3000:], truth[3000:]) > 0.2
    assert error(fitted, scores[3000:], truth[3000:]) < 0.04


def test_mentions_with_a_label_get_a_calibration_of_their_own():
    raw, scores, truth = overconfident(1)
    # The label says nothing true, and makes the model far too sure.
    raw = replace(raw, evidence={"X": {"/a": 4.0}})
    seen = HeldOut(scores[:3000], [[path] for path in truth[:3000]], ["X"] * 3000, [])
    fitted, _ = calibrate(raw, DecodingRules(), None, seen)
    assert error(raw, scores[3000:], truth[3000:], "X") > 0.2
    for label in ("", "X"):
        assert error(fitted, scores[3000:], truth[3000:], label) < 0.04


def test_a_fit_that_is_no_gain_is_not_kept():
    raw, scores, truth = overconfident(1)
    data = HeldOut(scores[:500], [[path] for path in truth[:500]], [""] * 500, [])
    fitted, _ = calibrate(raw, DecodingRules(), None, data)
    # Fitted to all of these mentions, it cannot be beaten by fits to four fifths of them.
    again, fits = calibrate(fitted, DecodingRules(), None, data)
    assert (again.calibration, fits["with no NER label"].after) == (fitted.calibration, None)


def test_label_evidence_covers_conll_and_ignores_the_unknown():
    tree = TypeTree(["/person", "/place"])
    gold = tree.mask([["/person"]] * 50 + [["/place"]] * 50)
    table = EvidenceTable(tree, fit_evidence(tree, ["PERSON"] * 50 + ["GPE"] * 50, gold))
    person, per, loc, other = table.lookup(["PERSON", "PER", "LOC", "WIDGET"])
    assert person[0] > 0 > person[1]
    assert (per == person).all()
    assert loc[1] > 0 > loc[0]
    assert not other.any()


def test_repeats_move_the_unsure_within_their_document_only():
    tree = TypeTree(["/city", "/person"])
    rows = np.array([[0.01, 0.99], [0.97, 0.03], [0.999, 0.001], [0.6, 0.4]])
    first = [("George", "Washington"), ("Washington",), ("Washington",)]
    shared = share_among_repeats(tree, rows, [first, [("Washington",)]])
    assert shared.argmax(axis=1).tolist() == [1, 1, 0, 0]
    assert (shared[[0, 3]] == rows[[0, 3]]).all()


def test_a_sure_mention_does_not_follow_an_unsure_full_name():
    tree = TypeTree(["/org/party", "/org/state"])
    rows = np.array([[1, 0.4, 0.6], [1, 0.99, 0.01]])
    assert share_among_repeats(tree, rows, [[("Mid", "Cape", "Club"), ("MCC",)]])[1, 1] > 0.8


def test_repeating_a_name_does_not_inflate_its_score():
    rows = np.tile([0.6, 0.4], (50, 1))
    assert share_among_repeats(TypeTree(["/a", "/b"]), rows, [[("X",)] * 50]) == pytest.approx(rows)


def test_a_scheme_is_calibrated_apart_from_the_models_own_types():
    raw, scores, truth = overconfident(4)
    scheme = Scheme(raw.tree, {"/a": ["/a"], "/b": ["/b"]})
    data = HeldOut(scores, [[path[:2]] for path in truth], [""] * len(truth), [])
    fitted = ScoreDecoder.from_json(calibrate(raw, DecodingRules(), scheme, data)[0].to_json())
    scored = fitted.adjust(scores, data.labels, [])
    answers = [own.popitem() for own in fitted.decode(DecodingRules(), scheme, scored)]
    paths, confidence = map(np.array, zip(*answers, strict=True))
    assert calibration_error(confidence, paths == [path[:2] for path in truth]) < 0.04
    assert not fitted.calibration
