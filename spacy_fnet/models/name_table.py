"""The name memory's table: from a name's hash to its likely types and its prominence."""

from typing import Any

import numpy as np

from ..layers.embedding import MEMORY_TYPES
from ..taxonomy.arrays import Floats, Ints

# An entry has this many types, likeliest first; each type's odds against the first, as a number
# of halvings; and a level. Entry 0 is that of an unknown name.
ENTRY_TYPES = 3
ABSENT = 255
# A level is the name's prominence, plus PROMINENCES if it is also an ordinary word or phrase.
PROMINENCES = 8
LEVELS = 2 * PROMINENCES + 1
UNKNOWN_LEVEL = LEVELS - 1
# An index gives the first place of each value that is left of a key after this shift.
INDEX_SHIFT = 13


class NameTable:
    """Stored as four bytes a name: the low half of its key, and the number of its entry.

    The keys are sorted, so `bucket_sizes`, the count of each high half, gives the rest.
    """

    def __init__(self, bucket_sizes: Ints, low_keys: Ints, entry_ids: Ints, entries: Ints) -> None:
        highs = np.arange(len(bucket_sizes), dtype=np.uint32) << 16
        keys = np.repeat(highs, bucket_sizes) | low_keys.view(np.uint16)
        edges = keys.searchsorted(np.arange(0, 2**32, 2**INDEX_SHIFT, dtype=np.uint32))
        self._starts = edges.astype(np.int32)
        longest = int(np.diff(edges, append=len(keys)).max()) + 1
        self._keys = np.pad(keys, (0, longest), constant_values=2**32 - 1)
        self._runs = np.lib.stride_tricks.sliding_window_view(self._keys, longest)
        self._entry_ids = np.pad(entry_ids.view(np.uint16), (0, longest))
        self.entries = entries
        types, halvings = entries[:, :ENTRY_TYPES], entries[:, ENTRY_TYPES:-1]
        levels = entries[:, -1:].astype(np.int64)
        self._features = np.concatenate([types, MEMORY_TYPES + levels], axis=1)
        # Roots of the odds keep a second meaning audible, and a famous name speaks louder.
        weights = np.where(halvings == ABSENT, 0, 0.5 ** (halvings / 2))
        weights *= 0.5 + levels % PROMINENCES / PROMINENCES
        self._weights = np.concatenate([weights, np.ones_like(levels)], axis=1, dtype=np.float32)

    def features(self, entry_ids: Ints) -> tuple[Ints, Floats]:
        """The inputs of an `EntryEmbedding`."""
        return self._features.take(entry_ids, axis=0), self._weights.take(entry_ids, axis=0)

    def look_up(self, keys: Ints) -> Ints:
        """Each key's entry number."""
        # A binary search would miss the CPU's cache at every step, and this does so about twice.
        starts = self._starts.take(keys >> INDEX_SHIFT)
        places = starts + (self._runs[starts] < keys[:, None]).argmin(axis=1)
        return self._entry_ids.take(places) * (self._keys.take(places) == keys)


def pack_table(keys: Ints, entry_ids: Ints, entries: Ints) -> dict[str, Any]:
    """The arguments of `NameTable`, in types that torch has. Of equal keys the first is kept."""
    keys, kept = np.unique(keys, return_index=True)
    return {
        "bucket_sizes": np.bincount(keys >> 16, minlength=2**16).astype(np.int16),
        "low_keys": keys.astype(np.uint16).view(np.int16),
        "entry_ids": entry_ids[kept].astype(np.uint16).view(np.int16),
        "entries": entries.astype(np.uint8),
    }


EMPTY_TABLE = pack_table(
    np.zeros(1, dtype=np.uint32),
    np.zeros(1, dtype=np.int64),
    np.array([[0] * ENTRY_TYPES + [ABSENT] * ENTRY_TYPES + [UNKNOWN_LEVEL]]),
)
