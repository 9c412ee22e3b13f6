"""Two aids to working through millions of words in Python."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A function's results. Looking one up is quicker than calling a cached function."""

    MAX_SIZE = 1_000_000

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= self.MAX_SIZE:
            self.clear()
        value = self[key] = self._function(key)
        return value


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """At its usual rate, the collector spends a third of the run walking the names and words."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
