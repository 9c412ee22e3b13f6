"""The type tree, as arrays whose columns are types, and how often the training data has each."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import UserError
from .arrays import Bools, Floats
from .paths import deepest, lineage, with_ancestors

# A rarer stop than this is a slip in the labels, and allowing it would cost accuracy.
MIN_STOP_SHARE = 0.01
MAX_TYPES = 20_000


@dataclass
class TypeCounts:
    """Mentions by their deepest types. `partial` counts those in partly marked text again."""

    mentions: Counter[tuple[str, ...]] = field(default_factory=Counter)
    partial: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def add(self, labels: Iterable[str], *, partial: bool = False) -> int:
        """Count a mention, and return how many now have its types."""
        ends = tuple(deepest(labels))
        self.mentions[ends] += 1
        if partial:
            self.partial[ends] += 1
        return self.mentions[ends]

    @property
    def types(self) -> frozenset[str]:
        return with_ancestors(path for ends in self.mentions for path in ends)

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"types": list(ends), "mentions": count, "partial": self.partial[ends]}
            for ends, count in sorted(self.mentions.items())
        ]

    @classmethod
    def from_json(cls, rows: Iterable[dict[str, Any]]) -> "TypeCounts":
        counts = cls()
        for row in rows:
            counts.mentions[tuple(row["types"])] = row["mentions"]
            counts.partial[tuple(row["types"])] = row["partial"]
        return counts


class TypeTree:
    """Types in breadth-first order, so that each level and each family of siblings is a slice.

    A path may end at a leaf, at any of `stops`, and where the gold types in `counts` often do.
    """

    def __init__(
        self, labels: Iterable[str], counts: TypeCounts | None = None, stops: Iterable[str] = ()
    ) -> None:
        self.counts = counts or TypeCounts()
        paths = with_ancestors(labels) | self.counts.types
        if len(paths) > MAX_TYPES:
            raise UserError(
                f"There are {len(paths):,} types, parents included, and the limit is "
                f"{MAX_TYPES:,}. If these are names and not types, list them with add_names."
            )
        self.labels = tuple(sorted(paths, key=lambda path: (path.count("/"), path.split("/"))))
        self.index = {path: column for column, path in enumerate(self.labels)}
        lineages = [[self.index[path] for path in lineage(label)] for label in self.labels]
        self.depth = np.array([len(columns) - 1 for columns in lineages])
        self.parent = np.array([columns[-2] if len(columns) > 1 else -1 for columns in lineages])
        edges = np.searchsorted(self.depth, np.arange(self.depth.max() + 2))
        self.levels = [slice(start, end) for start, end in zip(edges, edges[1:], strict=False)]
        self.family_parent, self.family_start, self.family = np.unique(
            self.parent, return_index=True, return_inverse=True
        )
        self.is_leaf = ~np.isin(np.arange(len(self)), self.parent)

        ends = self.frequencies(self.counts.mentions)
        passing = self.sum_descendants(ends[None])[0]
        self.can_stop = self.is_leaf | ((ends > 0) & (ends >= MIN_STOP_SHARE * passing))
        # Those that neither the leaves nor the counts imply.
        self.stops = [path for path in stops if not self.can_stop[self.index[path]]]
        self.can_stop |= self.mask([self.stops])[0]
        # Stopping competes with the children at a fixed score of 0. The root never stops.
        self.family_can_stop = self.can_stop[self.family_parent] & (self.family_parent >= 0)
        self._stop_logits = np.where(self.family_can_stop, 0.0, -np.inf)

    def __len__(self) -> int:
        return len(self.labels)

    def mask(self, rows: Sequence[Iterable[str]]) -> Bools:
        """One row for each collection of types, true in their columns."""
        mask = np.zeros((len(rows), len(self)), dtype=bool)
        for row, paths in enumerate(rows):
            for path in paths:
                mask[row, self.index[path]] = True
        return mask

    def frequencies(self, mentions: Mapping[tuple[str, ...], int]) -> Floats:
        """Mentions that end at each type. A noisy one is shared among its paths."""
        totals = np.zeros(len(self))
        for ends, count in mentions.items():
            totals[[self.index[path] for path in ends]] += count / len(ends)
        return totals

    def sum_descendants(self, values: Floats) -> Floats:
        """Each type's value plus those of all the types below it."""
        totals = values.copy()
        for level in reversed(self.levels[1:]):
            np.add.at(totals.T, self.parent[level], totals.T[level])
        return totals

    def multiply_down(self, values: np.ndarray) -> np.ndarray:
        """The product along each path. On booleans: true only where all ancestors are too."""
        products = values.copy()
        for level in self.levels[1:]:
            products[:, level] *= products.take(self.parent[level], axis=1)
        return products

    def probabilities(self, logits: Floats) -> Floats:
        """The probability of each type: a softmax in each family, multiplied down the tree."""
        logits = logits.astype(np.float64)
        stop = self._stop_logits
        peak = np.maximum(np.maximum.reduceat(logits, self.family_start, axis=1), stop)
        weights = np.exp(logits - peak.take(self.family, axis=1))
        totals = np.add.reduceat(weights, self.family_start, axis=1) + np.exp(stop - peak)
        return self.multiply_down(weights / totals.take(self.family, axis=1))

    def end_probabilities(self, probabilities: Floats) -> Floats:
        """The probability that the path ends at each type."""
        ends = probabilities.copy()
        children = np.add.reduceat(probabilities, self.family_start, axis=1)
        ends[:, self.family_parent[1:]] -= children[:, 1:]
        return np.maximum(ends, 0.0) * self.can_stop

    def given_parent(self, probabilities: Floats) -> Floats:
        above = np.where(self.parent >= 0, probabilities.take(self.parent, axis=1), 1.0)
        return probabilities / np.maximum(above, 1e-300)
