"""Fitting a model's confidence, and its use of NER labels, to held-out data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import UserError
from ..taxonomy.arrays import Bools, Floats
from ..taxonomy.decoding import DecodingRules
from ..taxonomy.label_evidence import fit_evidence
from ..taxonomy.metrics import calibration_error
from ..taxonomy.paths import deepest, with_ancestors
from ..taxonomy.repeated_names import Name
from ..taxonomy.schemes import Scheme
from ..taxonomy.score_decoder import (
    Calibration,
    Choices,
    ScoreDecoder,
    calibrated_confidence,
    fit_calibration,
)
from ..taxonomy.tree import TypeTree

MIN_MENTIONS = 20
# With more mentions than this of types that the model lacks, the corpus is for another model.
MAX_UNKNOWN_SHARE = 0.1
FOLDS = 5
KINDS = ("with no NER label", "with an NER label")


class HeldOut(NamedTuple):
    """A row for each gold mention."""

    scores: Floats
    gold: Sequence[Sequence[str]]
    labels: Sequence[str]  # from an NER, or empty
    names: Sequence[list[Name]]  # doc by doc


class Fit(NamedTuple):
    """Expected calibration errors. `after` is cross-validated, and None if the fit was no gain."""

    mentions: int
    before: float
    after: float | None


def learn_labels(decoder: ScoreDecoder, scheme: Scheme | None, data: HeldOut) -> ScoreDecoder:
    """Count what the NER's labels say about the types."""
    if scheme is not None:
        raise UserError("NER labels are learned for the model's own types. Unset `scheme` first.")
    gold, _ = _gold(decoder.tree, data)
    rows = [row for row, label in enumerate(data.labels) if label]
    if len(rows) < MIN_MENTIONS:
        raise UserError(
            f"The NER found {len(rows)} of the corpus's mentions, and learning its labels takes "
            f"at least {MIN_MENTIONS}. Use a larger corpus, or another NER."
        )
    evidence = fit_evidence(decoder.tree, [data.labels[row] for row in rows], gold[rows])
    return replace(decoder, evidence=evidence, label_calibration=())


def calibrate(
    decoder: ScoreDecoder, rules: DecodingRules, scheme: Scheme | None, data: HeldOut
) -> tuple[ScoreDecoder, dict[str, Fit]]:
    """Fit mentions without a label, and then those with one. A fit that is no gain is not kept."""
    gold, known = _gold(scheme.tree if scheme else decoder.tree, data)
    pair, fits = list(decoder.calibrations(scheme)), {}
    for with_label, labels in enumerate(([""] * len(gold), data.labels)):
        scored = decoder.adjust(data.scores, labels, data.names)
        choices = decoder.choose(rules, scheme, scored)
        rows = known & choices.chosen.any(axis=1) & (scored.has_label == with_label)
        if rows.sum() >= MIN_MENTIONS:
            current = pair[with_label] or pair[0]
            pair[with_label], fits[KINDS[with_label]] = _fit(
                choices.of_rows(rows), gold[rows], current
            )
    return decoder.calibrated(scheme, pair), fits


def _gold(tree: TypeTree, data: HeldOut) -> tuple[Bools, Bools]:
    """The gold types that the tree has, and which mentions have only such types."""
    unknown = [set(deepest(paths)).difference(tree.index) for paths in data.gold]
    known = np.array([not paths for paths in unknown], dtype=bool)
    if (~known).sum() > MAX_UNKNOWN_SHARE * len(known):
        raise UserError(
            f"{(~known).sum():,} of the corpus's {len(known):,} mentions have a type that the "
            f"model lacks, such as {min(set().union(*unknown))}. Use a corpus with its types."
        )
    if known.sum() < MIN_MENTIONS:
        raise UserError(
            f"Calibrating takes at least {MIN_MENTIONS} mentions, and the corpus has {known.sum()}."
        )
    return tree.mask([with_ancestors(paths).intersection(tree.index) for paths in data.gold]), known


def _fit(choices: Choices, gold: Bools, current: Calibration) -> tuple[Calibration, Fit]:
    held_out = np.zeros(gold.shape)
    for fold in range(FOLDS):
        test = np.arange(len(gold)) % FOLDS == fold
        seen, unseen = choices.of_rows(~test), choices.of_rows(test)
        held_out[test] = calibrated_confidence(unseen, fit_calibration(seen, gold[~test]))
    before, after = (
        _deepest_error(choices, confidence, gold)
        for confidence in (calibrated_confidence(choices, current), held_out)
    )
    if after >= before:
        return current, Fit(len(gold), before, None)
    return fit_calibration(choices, gold), Fit(len(gold), before, after)


def _deepest_error(choices: Choices, confidence: Floats, gold: Bools) -> float:
    """The expected calibration error of each mention's most specific type."""
    ranks = (choices.tree.depth + 1 + confidence / 2) * choices.chosen
    cells = np.arange(len(gold)), ranks.argmax(axis=1)
    return calibration_error(confidence[cells], gold[cells])
