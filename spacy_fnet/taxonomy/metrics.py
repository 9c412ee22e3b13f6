"""Strict accuracy, macro and micro F1 (Ling and Weld, 2012). Sets include ancestors."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import Bools, Floats, Ints


def overlap_counts(gold: Sequence[frozenset[str]], predicted: Sequence[frozenset[str]]) -> Ints:
    """A row for each mention: how many types are shared, predicted and gold."""
    rows = [
        (len(true & found), len(found), len(true))
        for true, found in zip(gold, predicted, strict=True)
    ]
    return np.array(rows, dtype=np.int64).reshape(-1, 3)


def summarize(counts: Ints) -> dict[str, float]:
    shared, predicted, gold = counts.T
    # A mention with no prediction is left out of macro precision, and is a miss elsewhere.
    answered = predicted > 0
    precision = _ratio((shared[answered] / predicted[answered]).sum(), answered.sum())
    recall = _ratio((shared / np.maximum(gold, 1)).sum(), len(gold))
    return {
        "fine_strict": _ratio(((shared == predicted) & (shared == gold)).sum(), len(gold)),
        "fine_macro_f": _ratio(2 * precision * recall, precision + recall),
        "fine_micro_f": precision_recall(shared.sum(), predicted.sum(), gold.sum())["f"],
    }


def type_metrics(
    gold: Sequence[frozenset[str]], predicted: Sequence[frozenset[str]]
) -> dict[str, Any]:
    support = Counter(path for paths in gold for path in paths)
    found = Counter(path for paths in predicted for path in paths)
    shared = Counter(path for a, b in zip(gold, predicted, strict=True) for path in a & b)
    per_type = {
        path: {
            **precision_recall(shared[path], found[path], support[path]),
            "support": support[path],
        }
        for path in sorted(support.keys() | found.keys())
    }
    return {**summarize(overlap_counts(gold, predicted)), "fine_per_type": per_type}


def precision_recall(shared: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "p": _ratio(shared, predicted),
        "r": _ratio(shared, gold),
        "f": _ratio(2 * shared, predicted + gold),
    }


def calibration_error(confidence: Floats, correct: Bools, bins: int = 15) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, in equal bins."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return _ratio(np.abs(np.bincount(which, confidence - correct)).sum(), len(correct))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
