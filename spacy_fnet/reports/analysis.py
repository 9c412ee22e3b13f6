"""What the evaluation report says about a model's results on gold mentions."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..taxonomy.decoding import most_specific
from ..taxonomy.metrics import overlap_counts, summarize
from ..taxonomy.paths import deepest

if TYPE_CHECKING:
    from ..pipeline.fine_types import GoldResult

Results = Sequence["GoldResult"]

RESAMPLES = 1000
# With fewer docs than this, resampling them says little, and mentions are resampled instead.
MIN_DOCS = 30
THRESHOLDS = [step / 20 for step in range(20)] + [0.98, 0.99]


class Confusion(NamedTuple):
    gold: list[str]
    predicted: list[str]
    results: list["GoldResult"]  # The most confident first.


class Coverage(NamedTuple):
    """At one `min_confidence`. An accuracy is None where no mention is left to measure it on."""

    threshold: float
    full: float  # The share of mentions that keep every predicted type,
    full_accuracy: float | None  # and their strict accuracy.
    typed: float  # The share that keep at least one,
    typed_accuracy: float | None  # and how many of those keep no wrong one.


def count_overlaps(results: Results) -> np.ndarray:
    gold = [result.gold for result in results]
    return overlap_counts(gold, [frozenset(result.predicted) for result in results])


def bootstrap_intervals(results: Results) -> dict[str, list[float]]:
    """95% intervals. Whole docs are resampled, since errors within one go together."""
    counts = count_overlaps(results)
    changes = [first.span.doc is not second.span.doc for first, second in pairwise(results)]
    owners = np.cumsum([0, *changes])
    if owners[-1] + 1 < MIN_DOCS:
        owners = np.arange(len(results))
    size, generator = owners[-1] + 1, np.random.default_rng(0)
    samples = []
    for _ in range(RESAMPLES):
        times = np.bincount(generator.integers(size, size=size), minlength=size)
        samples.append(summarize(np.repeat(counts, times[owners], axis=0)))
    return {
        name: np.quantile([sample[name] for sample in samples], [0.025, 0.975]).tolist()
        for name in samples[0]
    }


def confidence(result: "GoldResult") -> float:
    return result.predicted[most_specific(result.predicted)] if result.predicted else 0.0


def confident_errors(results: Results) -> list["GoldResult"]:
    """The mentions with a wrong type, the most confident first."""
    wrong = [result for result in results if not result.gold.issuperset(result.predicted)]
    return sorted(wrong, key=confidence, reverse=True)


def confusions(results: Results) -> list[Confusion]:
    """Each pair of gold and predicted types that differ, the most frequent first."""
    groups = defaultdict(list)
    for result in sorted(results, key=confidence, reverse=True):
        if result.gold != result.predicted.keys():
            groups[tuple(deepest(result.gold)), tuple(deepest(result.predicted))].append(result)
    ranked = sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))
    return [Confusion(list(gold), list(found), own) for (gold, found), own in ranked]


def coverage_curve(results: Results) -> list[Coverage]:
    lowest = np.array([min(each.predicted.values(), default=-1) for each in results])
    highest = np.array([max(each.predicted.values(), default=-1) for each in results])
    highest_wrong = np.array(
        [
            max((each.predicted[path] for path in each.predicted.keys() - each.gold), default=-1)
            for each in results
        ]
    )
    exact = np.array([each.gold == each.predicted.keys() for each in results])
    curve = []
    for threshold in THRESHOLDS:
        full, typed = lowest >= threshold, highest >= threshold
        curve.append(
            Coverage(
                threshold,
                float(full.mean()),
                float(exact[full].mean()) if full.any() else None,
                float(typed.mean()),
                float((highest_wrong < threshold)[typed].mean()) if typed.any() else None,
            )
        )
    return curve


def name_key(text: str) -> str:
    """Corpora differ in letter case, and in the spaces that their tokenisation leaves."""
    return "".join(text.casefold().split())


def seen_and_unseen(results: Results, names: Collection[str]) -> dict[str, dict[str, float]]:
    """Scores apart for the mentions whose `name_key` is among `names` and for the rest."""
    counts = count_overlaps(results)
    seen = np.array([name_key(result.span.text) in names for result in results])
    return {
        group: {"mentions": int(chosen.sum()), **summarize(counts[chosen])}
        for group, chosen in (("seen", seen), ("unseen", ~seen))
    }
