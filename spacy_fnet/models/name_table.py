"""The name memory's table: from a name's hash to its likely types and its prominence."""

from typing import Any

import numpy as np

from ..taxonomy.arrays import Ints

# An entry has this many types, likeliest first; each type's odds against the first, as a number
# of halvings; and a level. Entry 0 is that of an unknown name.
ENTRY_TYPES = 3
ABSENT = 255
# A level is the name's prominence, plus PROMINENCES if it is also an ordinary word or phrase.
PROMINENCES = 8
LEVELS = 2 * PROMINENCES + 1
UNKNOWN_LEVEL = LEVELS - 1


class NameTable:
    """Stored as four bytes a name: the low half of its key, and the number of its entry.

    The keys are sorted, so `bucket_sizes`, the count of each high half, gives the rest.
    """

    def __init__(self, bucket_sizes: Ints, low_keys: Ints, entry_ids: Ints, entries: Ints) -> None:
        highs = np.arange(len(bucket_sizes), dtype=np.uint32) << 16
        self._keys = np.repeat(highs, bucket_sizes) | low_keys.view(np.uint16)
        self._entry_ids = entry_ids.view(np.uint16)
        self.entries = entries

    def look_up(self, keys: Ints) -> Ints:
        """Each key's entry number."""
        places = self._keys.searchsorted(keys)
        found = self._keys.take(places, mode="clip") == keys
        return self._entry_ids.take(places, mode="clip") * found


def pack_table(keys: Ints, entry_ids: Ints, entries: Ints) -> dict[str, Any]:
    """The arguments of `NameTable`, in types that torch has. Of equal keys the first is kept."""
    keys, kept = np.unique(keys, return_index=True)
    return {
        "bucket_sizes": np.bincount(keys >> 16, minlength=2**16).astype(np.int16),
        "low_keys": keys.astype(np.uint16).view(np.int16),
        "entry_ids": entry_ids[kept].astype(np.uint16).view(np.int16),
        "entries": entries.astype(np.uint8),
    }
