"""Choosing types top-down, so that a prediction never contradicts the tree."""

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats
from .tree import TypeTree

# Where siblings share one softmax, a second branch needs this share of the best one's probability.
RUNNER_UP_SHARE = 0.5


@dataclass
class DecodingRules:
    """`threshold` is the paper's rule: descend while the best child scores above it.

    Without it, a path stops above a leaf only where the training data's gold does.
    """

    threshold: float | None = None
    multi_path: bool = False
    min_confidence: float = 0.0

    def choose(
        self, tree: TypeTree, scores: Floats, probabilities: Floats, *, independent: bool
    ) -> Bools:
        """`independent` says that a score above 0 means "applies", whatever the siblings score."""
        columns = np.arange(len(tree))
        peak = np.maximum.reduceat(probabilities, tree.family_start, axis=1)
        is_peak = probabilities >= peak.take(tree.family, axis=1)
        best = np.minimum.reduceat(np.where(is_peak, columns, len(tree)), tree.family_start, axis=1)
        chosen = best.take(tree.family, axis=1) == columns

        if self.threshold is not None:
            descend = (scores > self.threshold) | (tree.parent < 0)
        elif not np.count_nonzero(tree.family_can_stop):
            descend = np.ones_like(chosen)
        else:
            stop = tree.end_probabilities(probabilities).take(tree.parent, axis=1)
            descend = (probabilities > stop) | ~tree.family_can_stop.take(tree.family)

        if self.multi_path and independent:
            chosen |= scores > (self.threshold or 0.0)
        elif self.multi_path:
            chosen |= probabilities > RUNNER_UP_SHARE * peak[:, tree.family]
        return tree.multiply_down(chosen & descend)

    def read(self, tree: TypeTree, chosen: Bools, confidence: Floats) -> list[dict[str, float]]:
        """Each mention's types with their confidence, general first."""
        rows, columns = (chosen & (confidence >= self.min_confidence)).nonzero()
        values = confidence[rows, columns]
        if self.multi_path:
            order = np.lexsort((-values, tree.depth[columns]))
            rows, columns, values = rows[order], columns[order], values[order]
        types: list[dict[str, float]] = [{} for _ in range(len(chosen))]
        for row, column, value in zip(
            rows.tolist(), columns.tolist(), values.tolist(), strict=True
        ):
            types[row][tree.labels[column]] = value
        return types


def most_specific(types: dict[str, float]) -> str:
    """The deepest type, and of several the most probable."""
    return max(types, key=lambda path: (path.count("/"), types[path]))
