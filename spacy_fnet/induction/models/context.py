"""The default model: a log-linear classifier of a slot's type from all of its context.

Every type noun in the corpus is a free example ("the quarterback threw" teaches what "Lee threw"
means), and so is every name that a noun describes. The features overlap, so with an unknown
verb the model falls back on the other argument, the neighbouring words and the document.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import softmax

from ...taxonomy.arrays import ranges
from ..parsing.analysis import DocAnalysis
from .features import Slot, SlotFeatures
from .nearby_types import NEARBY_WIDTH, nearby_type_features

HASHES = 2**30
# Set in the hash of a direct feature. A slot with no known one gets no prediction.
DIRECT = 1
MAX_FEATURES = 40_000
MIN_FEATURE_COUNT = 3
BATCH = 128
EPOCHS = 3
MIN_STEPS = 150
RATE = 0.08
NEARBY_RATE = 0.3
INITIAL_SQUARES = 0.1


@dataclass
class SlotArrays:
    features: csr_array  # a row a slot, a column a hash
    is_name: np.ndarray
    # The types near each slot: how many, then each one with its values, slot after slot.
    nearby_counts: np.ndarray
    nearby_types: np.ndarray
    nearby_values: np.ndarray

    def __len__(self) -> int:
        return len(self.is_name)

    @classmethod
    def join(cls, parts: Sequence["SlotArrays"]) -> "SlotArrays":
        arrays = ("is_name", "nearby_counts", "nearby_types", "nearby_values")
        return cls(
            vstack([part.features for part in parts], format="csr"),
            *(np.concatenate([getattr(part, name) for part in parts]) for name in arrays),
        )

    def take(self, rows: np.ndarray) -> "SlotArrays":
        counts = self.nearby_counts[rows]
        entries = ranges(np.cumsum(self.nearby_counts)[rows] - counts, counts)
        types, values = self.nearby_types[entries], self.nearby_values[entries]
        return SlotArrays(self.features[rows], self.is_name[rows], counts, types, values)


def encode_slots(analysis: DocAnalysis, slots: Sequence[Slot]) -> SlotArrays:
    features = SlotFeatures(analysis)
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
        # Scale down a name with many mentions, whose features are far from independent.
        values += [min(1, (30 / len(row)) ** 0.5)] * len(row)
        ends.append(len(hashes))
    arrays = np.array(values, np.float32), np.array(hashes, np.int32), np.array(ends, np.int32)
    rows, types, nearby_values = nearby_type_features(features, slots)
    return SlotArrays(
        csr_array(arrays, shape=(len(slots), HASHES)),
        np.array([slot.entity is not None for slot in slots], dtype=bool),
        np.bincount(rows, minlength=len(slots)),
        types,
        nearby_values,
    )


@dataclass
class ContextModel:
    hashes: np.ndarray  # sorted
    weights: np.ndarray  # a row a hash, a column a type
    nearby_weights: np.ndarray  # a row for nouns and one for names

    @classmethod
    def fit(
        cls, examples: SlotArrays, labels: Sequence[Sequence[int]], types: int
    ) -> "ContextModel":
        """Minibatch AdaGrad on cross-entropy. An example's labels share its weight."""
        hashes, counts = np.unique(examples.features.indices, return_counts=True)
        common = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
        hashes = np.sort(hashes[common[counts[common] >= MIN_FEATURE_COUNT]])
        weights = np.zeros((len(hashes), types), dtype=np.float32)
        model = cls(hashes, weights, np.zeros((2, NEARBY_WIDTH), dtype=np.float32))
        order = np.random.default_rng(0).permutation(len(examples))
        batches = []
        for rows in np.array_split(order, -(-len(order) // BATCH)):
            batch = examples.take(rows)
            targets = [
                (i, t, 1 / len(labels[row])) for i, row in enumerate(rows) for t in labels[row]
            ]
            batches.append(
                (batch, *model._known_features(batch), [*map(np.array, zip(*targets, strict=True))])
            )
        squares = np.full_like(weights, INITIAL_SQUARES)
        nearby_squares = np.full_like(model.nearby_weights, INITIAL_SQUARES)
        for step in range(max(MIN_STEPS, EPOCHS * len(batches))):
            batch, used, features, (rows, right, shares) = batches[step % len(batches)]
            error = model._probabilities(batch, used, features)
            np.subtract.at(error, (rows, right), shares)
            gradient = features.T @ error
            squares[used] = total = squares[used] + gradient**2
            weights[used] -= RATE * gradient / np.sqrt(total)
            slots = np.repeat(np.arange(len(batch)), batch.nearby_counts)
            by_kind = np.eye(2, dtype=np.float32)[:, batch.is_name[slots].astype(int)]
            gradient = (by_kind * error[slots, batch.nearby_types]) @ batch.nearby_values
            nearby_squares += gradient**2
            model.nearby_weights -= NEARBY_RATE * gradient / np.sqrt(nearby_squares)
        return model

    def predict(self, analysis: DocAnalysis, slots: Sequence[Slot]) -> np.ndarray:
        """A row of type probabilities for each slot; zeros if it has no known direct feature."""
        examples = encode_slots(analysis, slots)
        used, features = self._known_features(examples)
        has_evidence = features @ (self.hashes[used] & DIRECT) > 0
        return self._probabilities(examples, used, features) * has_evidence[:, None]

    def _known_features(self, examples: SlotArrays) -> tuple[np.ndarray, csr_array]:
        """The rows of the weights that the examples use, and the examples over just those."""
        features = examples.features
        rows = np.searchsorted(self.hashes, features.indices).clip(max=len(self.hashes) - 1)
        known = self.hashes[rows] == features.indices
        used, columns = np.unique(rows[known], return_inverse=True)
        ends = np.append(0, np.cumsum(known))[features.indptr]
        return used, csr_array((features.data[known], columns, ends), (len(examples), len(used)))

    def _probabilities(
        self, examples: SlotArrays, used: np.ndarray, features: csr_array
    ) -> np.ndarray:
        scores = features @ self.weights[used]
        slots = np.repeat(np.arange(len(examples)), examples.nearby_counts)
        nearby = examples.nearby_values @ self.nearby_weights.T
        scores[slots, examples.nearby_types] += np.where(
            examples.is_name[slots], nearby[:, 1], nearby[:, 0]
        )
        return softmax(scores, axis=1)
