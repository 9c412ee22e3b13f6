"""Types as paths, such as `/person/politician`."""

from collections.abc import Iterable
from functools import lru_cache

from ..errors import UserError


@lru_cache(maxsize=16384)
def lineage(label: str) -> tuple[str, ...]:
    """A type's ancestors and itself, general first. The leading slash is optional."""
    names = [name.strip() for name in label.split("/") if name.strip()]
    if not names:
        raise UserError(f"{label!r} is not a type. Write a path, such as /person/politician.")
    return tuple("/" + "/".join(names[: depth + 1]) for depth in range(len(names)))


def as_path(label: str) -> str:
    return lineage(label)[-1]


def with_ancestors(labels: Iterable[str]) -> frozenset[str]:
    return frozenset(path for label in labels for path in lineage(label))


def deepest(labels: Iterable[str]) -> list[str]:
    """The types that no other implies, sorted."""
    lineages = [lineage(label) for label in labels]
    implied = {path for paths in lineages for path in paths[:-1]}
    return sorted({paths[-1] for paths in lineages} - implied)


def is_clean(labels: Iterable[str]) -> bool:
    """Whether the types lie on one path from the root. The paper calls other mentions noisy."""
    return len(deepest(labels)) == 1
