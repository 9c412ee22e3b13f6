"""How much the name memory says for each type, as a likelihood ratio."""

from collections.abc import Iterable

import numpy as np

from spacy_fnet.models.name_table import ABSENT, ENTRY_TYPES, PROMINENCES, UNKNOWN_LEVEL, NameTable
from spacy_fnet.taxonomy.arrays import Floats, Ints

from .memory import keys_of
from .taxonomy import BELOW, TREE

_TOP = BELOW[TREE.levels[0]].argmax(axis=0)
# SUPPORT[a, b]: how far a listing as type a speaks for type b.
SUPPORT = np.select(
    [np.eye(len(TREE), dtype=bool), BELOW, BELOW.T, TREE.parent[:, None] == TREE.parent],
    [1.0, 0.4, 0.08, 0.05 * (TREE.parent >= 0)[:, None]],
    0.03 * (_TOP[:, None] == _TOP),
)


class Memory:
    def __init__(self, table: NameTable) -> None:
        self.table = table

    def entries(self, names: Iterable[str]) -> Ints:
        return self.table.entries[self.table.look_up(keys_of(names))].astype(np.int64)

    def best(self, name: str) -> tuple[str, int]:
        """The name's likeliest type and its prominence; "" and -1 if it is unknown."""
        (entry,) = self.entries([name])
        if entry[-1] == UNKNOWN_LEVEL:
            return "", -1
        return TREE.labels[entry[0]], int(entry[-1] % PROMINENCES)


def prominences(entries: Ints) -> Ints:
    return np.where(entries[:, -1] == UNKNOWN_LEVEL, -1, entries[:, -1] % PROMINENCES)


def likelihood_ratios(
    entries: Ints, strength: float, growth: float, sharpening: float = 0, table: Floats = SUPPORT
) -> Floats:
    """An obscure name's type gains `strength`, and each step of prominence `growth` times that.

    Each step also raises the support for other types to a higher power, by `sharpening`.
    """
    types, halvings = entries[:, :ENTRY_TYPES], entries[:, ENTRY_TYPES:-1]
    shares = np.where(halvings == ABSENT, 0, 0.5**halvings)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    power = 1 + sharpening * prominences(entries)[:, None].clip(min=0)
    support = sum(shares[:, [rank]] * table[types[:, rank]] ** power for rank in range(ENTRY_TYPES))
    return 1 + (strength * growth ** prominences(entries))[:, None] * support
