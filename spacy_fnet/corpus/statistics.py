"""The figures that describe a corpus, as in Table 1 of Abhishek et al. (2017)."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from ..taxonomy.paths import is_clean, lineage, with_ancestors


@dataclass
class Statistics:
    docs: int = 0
    # How many mentions have each set of deepest types.
    type_sets: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def add(self, mention_types: Collection[tuple[str, ...]]) -> None:
        self.docs += 1
        for types in mention_types:
            self.type_sets[types] += 1

    @property
    def mentions(self) -> int:
        return self.type_sets.total()

    @property
    def types(self) -> frozenset[str]:
        return with_ancestors(path for paths in self.type_sets for path in paths)

    def rows(self) -> dict[str, str]:
        clean = sum(count for paths, count in self.type_sets.items() if is_clean(paths))
        share = clean / max(self.mentions, 1)
        return {
            "Docs": f"{self.docs:,}",
            "Mentions": f"{self.mentions:,}",
            "Types": f"{len(self.types):,}",
            "Depth": str(max(map(len, map(lineage, self.types)), default=0)),
            "Clean": f"{share:.2%}",
            "Noisy": f"{1 - share:.2%}",
        }


def format_table(columns: dict[str, Statistics]) -> str:
    cells = [statistics.rows() for statistics in columns.values()]
    rows = [["", *columns], *([name, *(column[name] for column in cells)] for name in cells[0])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, values, widths[1:])])
        for name, *values in rows
    )


def format_some(names: Collection[str], most: int = 20) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + rest
