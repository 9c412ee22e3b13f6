"""Parsed shards on disk, and passes over them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from .parse import Parse, read_shard

T = TypeVar("T")
Mapper = Callable[..., Iterable[Any]]  # `map`, or one that runs on several processes
FOLDS = 10


def fold_of(parse: Parse) -> int:
    """Decided by a document's opening, so that copies and updates of one fall together."""
    return crc32(" ".join(parse.lowers[:30]).encode()) % FOLDS


@dataclass(frozen=True)
class Corpus:
    shards: Sequence[Path]
    folds: frozenset[int] = frozenset(range(FOLDS))
    mapper: Mapper = map

    def __iter__(self) -> Iterator[Parse]:
        for shard in self.shards:
            yield from _parses(shard, self.folds)

    def map(self, function: Callable[[Iterable[Parse]], T]) -> Iterable[T]:
        """The function's result for each shard, in order."""
        return self.mapper(partial(_apply, function, self.folds), self.shards)


def _parses(shard: Path, folds: frozenset[int]) -> Iterator[Parse]:
    return (parse for parse in read_shard(shard) if fold_of(parse) in folds)


def _apply(function: Callable[[Iterable[Parse]], T], folds: frozenset[int], shard: Path) -> T:
    return function(_parses(shard, folds))
