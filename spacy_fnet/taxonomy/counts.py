"""How often each set of gold types occurs in the training data."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .paths import deepest, with_ancestors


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
