"""The fast architecture's layers in NumPy, for predicting on a single sentence.

There, starting each torch operation costs more than its arithmetic, and this takes half the time.
The weights are views of the modules' own, and a test holds the two forms to the same output.
"""

from weakref import WeakKeyDictionary

import numpy as np
from torch import nn

from ..layers.head import LabelHead
from ..layers.pieces import PieceLSTM
from ..layers.pooling import KEY_WIDTH, MAX_DISTANCE, MentionPooler
from ..taxonomy.arrays import Floats, Ints

Weights = dict[str, Floats]

MAX_MENTIONS = 16
_views: WeakKeyDictionary[nn.Module, Weights] = WeakKeyDictionary()


def predict_small(module: nn.Module, arrays: tuple) -> Floats | None:
    """A CPU module's output, or `None` where torch is the better way."""
    if isinstance(module, PieceLSTM) and len(arrays[3]) == len(module.lstms) == 1:
        return _read_pieces(_weights(module), *arrays[:3])
    if isinstance(module, MentionPooler) and len(arrays[1]) == 1 and module.hidden_width:
        return _pool(_weights(module), arrays[0], arrays[2])
    if isinstance(module, LabelHead) and len(arrays[0]) <= MAX_MENTIONS:
        weights = _weights(module)
        if "project.weight" not in weights:
            return _linear(arrays[0], weights["embeddings"]) + weights["bias"]
    return None


def _weights(module: nn.Module) -> Weights:
    if module not in _views:
        _views[module] = {name: value.numpy() for name, value in module.state_dict().items()}
    return _views[module]


def _linear(inputs: Floats, matrix: Floats) -> Floats:
    return inputs @ matrix.T


def _read_pieces(weights: Weights, pieces: Ints, cases: Ints, token_starts: Ints) -> Floats:
    embedded = weights["table"][pieces] + weights["cases"][cases]
    ahead, back = "lstms.0.ahead.", "lstms.0.back."
    ahead_matrix, back_matrix = weights[ahead + "weight_hh_l0"], weights[back + "weight_hh_l0"]
    width = ahead_matrix.shape[1]
    # Both directions take each step together. Axes: step, gate, direction, unit.
    inputs = np.empty((len(pieces), 4, 2, width), dtype=np.float32)
    for side, (name, order) in enumerate(((ahead, 1), (back, -1))):
        gates = _linear(embedded, weights[name + "weight_ih_l0"])
        gates += weights[name + "bias_ih_l0"] + weights[name + "bias_hh_l0"]
        inputs[::order, :, side] = gates.reshape(-1, 4, width)

    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates.
    half = np.full((4, 2, width), 0.5, dtype=np.float32)
    half[2] = 1
    shift = 1 - half
    recurrent, gates = np.empty((2, 4 * width), dtype=np.float32), np.empty_like(half)
    from_ahead, from_back = recurrent
    by_gate = recurrent.reshape(2, 4, width).transpose(1, 0, 2)
    admit, keep, news, emit = gates
    states = np.empty((len(pieces), 2, width), dtype=np.float32)
    hidden, cell = np.zeros((2, 2, width), dtype=np.float32)
    for step, state in zip(inputs, states, strict=True):
        ahead_matrix.dot(hidden[0], from_ahead)
        back_matrix.dot(hidden[1], from_back)
        np.add(step, by_gate, gates)
        gates *= half
        np.tanh(gates, gates)
        gates *= half
        gates += shift
        cell *= keep
        admit *= news
        cell += admit
        hidden = np.tanh(cell, state)
        hidden *= emit

    joined = np.concatenate([embedded, states[:, 0], states[::-1, 1]], axis=1)
    tokens = joined[token_starts]
    edges = [*token_starts.tolist(), len(pieces)]
    for token in range(len(tokens)):
        if (size := edges[token + 1] - edges[token]) > 1:
            tokens[token] = np.add.reduce(joined[edges[token] : edges[token + 1]]) / size
    return tokens


def _pool(weights: Weights, states: Floats, mentions: Ints) -> Floats:
    rows, starts, lasts = np.arange(len(states)), mentions[:, 1:2], mentions[:, 2:] - 1
    distance = np.minimum(rows - starts, 0) + np.maximum(rows - lasts, 0)
    mean = ((distance == 0) / (lasts - starts + 1)).astype(np.float32) @ states
    query = _linear(mean, weights["query.weight"]) + weights["query.bias"]
    logits = query @ weights["key.weight"] @ states.T / KEY_WIDTH**0.5
    logits += weights["nearness"][:, 0].take(distance + MAX_DISTANCE, mode="clip")
    attention = np.exp(logits - logits.max(axis=1, keepdims=True))
    attended = attention @ states / attention.sum(axis=1, keepdims=True)
    features = np.concatenate([states[starts[:, 0]], states[lasts[:, 0]], mean, attended], axis=1)
    hidden = np.maximum(_linear(features, weights["hidden.weight"]) + weights["hidden.bias"], 0)
    context = (states.sum(axis=0, keepdims=True) / len(states)).repeat(len(mean), axis=0)
    return np.concatenate([hidden, mean, context], axis=1)
