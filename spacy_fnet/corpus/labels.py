"""From the labels in a corpus or gazetteer to paths."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from pathlib import Path

from ..errors import UserError
from ..taxonomy.paths import as_path, deepest, lineage, with_ancestors
from .hierarchy import read_hierarchy


@lru_cache(maxsize=65536)
def split_labels(text: str) -> tuple[str, ...]:
    """Several types as people list them."""
    return tuple(re.split(r"[,;|\n]|\s(?=/\S)", text))


def format_some(names: Collection[str], most: int = 20) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + rest


class LabelResolver:
    """With a hierarchy, a bare name gains its parents and a type outside it is cut back."""

    def __init__(self, hierarchy: Path | None = None, encoding: str | None = None) -> None:
        entries = read_hierarchy(hierarchy, encoding) if hierarchy else []
        self.types = with_ancestors(entry.path for entry in entries)
        # How often each label that the hierarchy lacks was met.
        self.unknown: Counter[str] = Counter()
        self._by_name: dict[str, set[str]] = {}
        for path in self.types:
            for name in (path, path.rpartition("/")[2]):
                self._by_name.setdefault(_loose(name), set()).add(path)
        self._resolve = cache(self._resolve_uncached)

    def __call__(self, labels: Iterable[str]) -> tuple[str, ...]:
        """The deepest of the types, sorted."""
        paths, unknown = self._resolve(tuple(labels))
        if unknown:
            self.unknown.update(unknown)
        return paths

    def notes(self) -> list[str]:
        names = [f"{label} ({count:,})" for label, count in self.unknown.most_common()]
        return [f"Dropped labels that the hierarchy lacks: {format_some(names)}"] if names else []

    def _resolve_uncached(self, labels: tuple[str, ...]) -> tuple[tuple[str, ...], list[str]]:
        paths, unknown = [], []
        for label in (label.strip() for label in labels if label.replace("/", "").strip()):
            if not self.types:
                paths.append(label)
            elif path := self._find(label):
                paths.append(path)
            else:
                unknown.append(label)
                paths.extend(filter(None, map(self._find, lineage(label))))
        return tuple(deepest(paths)), unknown

    def _find(self, label: str) -> str | None:
        if (path := as_path(label)) in self.types:
            return path
        found = sorted(self._by_name.get(_loose(path), ()))
        if len(found) > 1:
            raise UserError(f"{label!r} could be {' or '.join(found)}. Write its whole path.")
        return found[0] if found else None


def _loose(label: str) -> str:
    """The same for `Sports Team` and `sports_team`, and for `person-actor` and `/person/actor`."""
    return re.sub(r"[\s/_-]", "", label.casefold())
