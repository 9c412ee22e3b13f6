"""Scoring a component against gold types."""

import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import gold_mentions, is_complete
from ..taxonomy.metrics import precision_recall, type_metrics
from ..taxonomy.paths import deepest


class GoldResult(NamedTuple):
    span: Span
    gold: frozenset[str]
    predicted: dict[str, float]


def score_gold_mentions(results: Sequence[GoldResult], known: Collection[str]) -> dict[str, Any]:
    gold = [result.gold for result in results]
    if unknown := sorted(frozenset().union(*gold).difference(known)):
        message = f"Gold types that the model lacks count as misses: {', '.join(unknown)}"
        warnings.warn(message, stacklevel=1)
    return type_metrics(gold, [frozenset(result.predicted) for result in results])


def score_entities(
    examples: Iterable[Example], entities: Callable[[Doc], list[tuple[Span, str | None]]]
) -> dict[str, float]:
    """End to end on the fully marked docs: of spans, and of spans with their types."""
    spans = typed = found = total = 0
    for example in (example for example in examples if is_complete(example.reference)):
        reference = example.reference
        gold = {
            (reference[start:end].start_char, reference[start:end].end_char): labels
            for (start, end), labels in gold_mentions(reference).items()
        }
        total += len(gold)
        for span, path in entities(example.predicted):
            labels = gold.get((span.start_char, span.end_char), [])
            found += 1
            spans += bool(labels)
            typed += path in deepest(labels)
    return {
        f"fine_{unit}_{measure}": value
        for unit, shared in (("mentions", spans), ("ents", typed))
        for measure, value in precision_recall(shared, found, total).items()
    }
