"""Turning a model's probabilities into ones that match how often it is right.

Each level has a logistic regression for "this type is right, given that its parent is". It reads
the type's log-odds against its siblings, and its own score, which is what tells when several
siblings apply. A type's confidence is the product down its path.
"""

import numpy as np

from .arrays import Bools, Floats
from .tree import TypeTree

# Log-odds, score, constant: these weights leave the model's probabilities as they are.
UNCALIBRATED = np.array([1.0, 0.0, 0.0])
# Pulls toward UNCALIBRATED, so that a handful of mentions cannot give extreme weights.
PRIOR_STRENGTH = 2.0


def confidence(
    tree: TypeTree, weights: Floats, scores: Floats, probabilities: Floats, chosen: Bools
) -> Floats:
    """The calibrated probability of each chosen type, and 0 elsewhere."""
    cells, given_parent = chosen.ravel().nonzero()[0], np.zeros(chosen.shape)
    features = _features(tree.given_parent(probabilities).take(cells), scores.take(cells))
    level_weights = weights.take(tree.depth.take(cells % len(tree)), axis=0, mode="clip")
    given_parent.put(cells, _sigmoid(np.add.reduce(features * level_weights, axis=1)))
    return tree.multiply_down(given_parent)


def fit_weights(
    tree: TypeTree, scores: Floats, probabilities: Floats, chosen: Bools, gold: Bools
) -> Floats:
    """One row of weights for each level, fitted on the types that the decoder chose."""
    cells = chosen & (gold[:, tree.parent] | (tree.parent < 0))
    given_parent = tree.given_parent(probabilities)
    rows = []
    for depth in range(len(tree.levels)):
        level = cells & (tree.depth == depth)
        rows.append(_regress(_features(given_parent[level], scores[level]), gold[level]))
    return np.array(rows)


def _features(probability: Floats, score: Floats) -> Floats:
    probability = np.minimum(np.maximum(probability, 1e-6), 1 - 1e-6)
    return np.array([np.log(probability / (1 - probability)), score, np.ones(len(score))]).T


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _regress(features: Floats, correct: Bools) -> Floats:
    from scipy.optimize import minimize

    def objective(weights: Floats) -> tuple[float, Floats]:
        logits, drift = features @ weights, weights - UNCALIBRATED
        loss = (np.logaddexp(0, logits) - correct * logits).sum()
        gradient = features.T @ (_sigmoid(logits) - correct)
        return loss + PRIOR_STRENGTH * drift @ drift / 2, gradient + PRIOR_STRENGTH * drift

    return minimize(objective, UNCALIBRATED, jac=True, method="L-BFGS-B").x
