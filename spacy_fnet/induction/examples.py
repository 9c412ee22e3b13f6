"""Slots as arrays, for the context model."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array, vstack

from ..taxonomy.arrays import ranges
from .echoes import echoes
from .features import Features, Slot
from .reading import Reading

HASHES = 2**30
# Set in the hash of a feature that speaks of the slot itself.
DIRECT = 1


@dataclass
class Examples:
    features: csr_array  # a row a slot, a column a hash
    is_name: np.ndarray
    # Each slot's echoes lie together, in the order of the slots.
    echo_counts: np.ndarray
    echo_types: np.ndarray
    echo_values: np.ndarray

    def __len__(self) -> int:
        return len(self.is_name)

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        arrays = ("is_name", "echo_counts", "echo_types", "echo_values")
        return cls(
            vstack([part.features for part in parts], format="csr"),
            *(np.concatenate([getattr(part, name) for part in parts]) for name in arrays),
        )

    def take(self, rows: np.ndarray) -> "Examples":
        counts = self.echo_counts[rows]
        entries = ranges(np.cumsum(self.echo_counts)[rows] - counts, counts)
        types, values = self.echo_types[entries], self.echo_values[entries]
        return Examples(self.features[rows], self.is_name[rows], counts, types, values)


def make_examples(reading: Reading, slots: Sequence[Slot]) -> Examples:
    features = Features(reading)
    hashes: list[int] = []
    values: list[float] = []
    ends = [0]
    for slot in slots:
        row = {
            crc32(feature.encode()) % (HASHES // 2) * 2 + flag
            for group, flag in zip(features.of(slot), (DIRECT, 0), strict=True)
            for feature in group
        }
        hashes += row
        # Many mentions of a name say more than one, but far from proportionally more.
        values += [min(1, (30 / len(row)) ** 0.5)] * len(row)
        ends.append(len(hashes))
    arrays = np.array(values, np.float32), np.array(hashes, np.int32), np.array(ends, np.int32)
    rows, types, echo_values = echoes(features, slots)
    return Examples(
        csr_array(arrays, shape=(len(slots), HASHES)),
        np.array([slot.entity is not None for slot in slots], dtype=bool),
        np.bincount(rows, minlength=len(slots)),
        types,
        echo_values,
    )
