"""The default model: a log-linear classifier of a slot's type from all of its context.

Every type noun in the corpus is a free example ("the quarterback threw" teaches what "Lee threw"
means), and so is every name that a noun describes. Features that overlap smooth each other:
where the verb is new, the other argument, the neighbours and the document still speak.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from .echoes import WIDTH
from .examples import DIRECT, Examples, make_examples
from .features import Slot
from .reading import Reading

MAX_FEATURES = 40_000
MIN_FEATURE_COUNT = 3
BATCH = 128
EPOCHS = 3
MIN_STEPS = 150
RATE = 0.08
ECHO_RATE = 0.3
DAMPING = 0.1


@dataclass
class ContextModel:
    hashes: np.ndarray  # sorted
    weights: np.ndarray  # a row a hash, a column a type
    echo_weights: np.ndarray  # a row for nouns and one for names

    @classmethod
    def fit(cls, examples: Examples, labels: Sequence[Sequence[int]], types: int) -> "ContextModel":
        """Minibatch AdaGrad on cross-entropy. An example's labels share its weight."""
        hashes, counts = np.unique(examples.features.indices, return_counts=True)
        common = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
        hashes = np.sort(hashes[common[counts[common] >= MIN_FEATURE_COUNT]])
        weights = np.zeros((len(hashes), types), dtype=np.float32)
        model = cls(hashes, weights, np.zeros((2, WIDTH), dtype=np.float32))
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
        squares = np.full_like(weights, DAMPING)
        echo_squares = np.full_like(model.echo_weights, DAMPING)
        for step in range(max(MIN_STEPS, EPOCHS * len(batches))):
            batch, used, features, (rows, right, shares) = batches[step % len(batches)]
            error = model._probabilities(batch, used, features)
            np.subtract.at(error, (rows, right), shares)
            gradient = features.T @ error
            squares[used] = total = squares[used] + gradient**2
            weights[used] -= RATE * gradient / np.sqrt(total)
            slots = np.repeat(np.arange(len(batch)), batch.echo_counts)
            by_kind = np.eye(2, dtype=np.float32)[:, batch.is_name[slots].astype(int)]
            gradient = (by_kind * error[slots, batch.echo_types]) @ batch.echo_values
            echo_squares += gradient**2
            model.echo_weights -= ECHO_RATE * gradient / np.sqrt(echo_squares)
        return model

    def predict(self, reading: Reading, slots: Sequence[Slot]) -> np.ndarray:
        """A row of type probabilities for each slot; zeros where nothing known speaks of it."""
        examples = make_examples(reading, slots)
        used, features = self._known_features(examples)
        has_evidence = features @ (self.hashes[used] & DIRECT) > 0
        return self._probabilities(examples, used, features) * has_evidence[:, None]

    def _known_features(self, examples: Examples) -> tuple[np.ndarray, csr_array]:
        """The rows of the weights that the examples use, and the examples over just those."""
        features = examples.features
        rows = np.searchsorted(self.hashes, features.indices).clip(max=len(self.hashes) - 1)
        known = self.hashes[rows] == features.indices
        used, columns = np.unique(rows[known], return_inverse=True)
        ends = np.append(0, np.cumsum(known))[features.indptr]
        return used, csr_array((features.data[known], columns, ends), (len(examples), len(used)))

    def _probabilities(
        self, examples: Examples, used: np.ndarray, features: csr_array
    ) -> np.ndarray:
        scores = features @ self.weights[used]
        slots = np.repeat(np.arange(len(examples)), examples.echo_counts)
        echo = examples.echo_values @ self.echo_weights.T
        scores[slots, examples.echo_types] += np.where(
            examples.is_name[slots], echo[:, 1], echo[:, 0]
        )
        return softmax(scores, axis=1)
