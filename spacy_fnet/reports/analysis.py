"""What the evaluation report says about a model's results on gold mentions."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..pipeline.scoring import GoldResult
from ..taxonomy.decoding import most_specific
from ..taxonomy.metrics import overlap_counts, summarize
from ..taxonomy.paths import deepest

Results = Sequence[GoldResult]

RESAMPLES = 1000
# With fewer docs than this, resampling them says little, and mentions are resampled instead.
MIN_DOCS = 30


class Confusion(NamedTuple):
    gold: list[str]
    predicted: list[str]
    results: list[GoldResult]  # The most confident first.


def count_overlaps(results: Results) -> np.ndarray:
    gold = [result.gold for result in results]
    return overlap_counts(gold, [frozenset(result.predicted) for result in results])


def bootstrap_intervals(results: Results) -> dict[str, list[float]]:
    """95% intervals. Whole docs are resampled, since errors within one go together."""
    counts = count_overlaps(results)
    changes = [first.span.doc is not second.span.doc for first, second in pairwise(results)]
    doc_ids = np.cumsum([0, *changes])
    if doc_ids[-1] + 1 < MIN_DOCS:
        doc_ids = np.arange(len(results))
    size, generator = doc_ids[-1] + 1, np.random.default_rng(0)
    samples = []
    for _ in range(RESAMPLES):
        draws = np.bincount(generator.integers(size, size=size), minlength=size)
        samples.append(summarize(np.repeat(counts, draws[doc_ids], axis=0)))
    return {
        name: np.quantile([sample[name] for sample in samples], [0.025, 0.975]).tolist()
        for name in samples[0]
    }


def confidence(result: GoldResult) -> float:
    return result.predicted[most_specific(result.predicted)] if result.predicted else 0.0


def confident_errors(results: Results) -> list[GoldResult]:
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
    return [Confusion(list(gold), list(found), group) for (gold, found), group in ranked]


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
