"""The fast encoder as an ordinary `tok2vec` layer, for spaCy's own components to share."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ..taxonomy.arrays import DeviceArray, ranges
from .piece_lstm import TOKEN_BUDGET, build_piece_states
from .windows import MentionBatch, find_windows

Tok2Vec = Model[list[Doc], list[DeviceArray]]


@registry.architectures("spacy_fnet.FastTok2Vec.v1")
def build_fast_tok2vec(
    pieces: str | None = None,
    embedding_width: int = 192,
    width: int = 128,
    depth: int = 1,
    dropout: float = 0.25,
) -> Tok2Vec:
    """A token's vector is `embedding_width + 2 * width` wide, and zero for whitespace."""
    states = build_piece_states(pieces, embedding_width, width, depth, dropout)
    return Model(
        "fast_tok2vec", _forward, init=_init, layers=[states], dims={"nO": states.get_dim("nO")}
    )


def _init(model: Tok2Vec, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize()


def _forward(model: Tok2Vec, docs: list[Doc], is_train: bool) -> tuple[list[DeviceArray], Callable]:
    ops, batch = model.ops, MentionBatch(docs, [[] for _ in docs])
    vectors: DeviceArray = ops.alloc2f(batch.doc_starts[-1], model.get_dim("nO"))
    callbacks = []
    for chunk in find_windows(batch, everywhere=True).chunks(TOKEN_BUDGET) if docs else ():
        states, backprop = model.layers[0](chunk, is_train)
        rows = ranges(chunk.cores[:, 0], np.diff(chunk.cores)[:, 0])
        vectors[chunk.tokens[rows]] = states[rows]
        callbacks.append((chunk, rows, backprop))

    def backprop_chunks(gradients: list[DeviceArray]) -> None:
        by_token = ops.xp.concatenate(gradients)
        for chunk, rows, backprop in callbacks:
            gradient: DeviceArray = ops.alloc2f(len(chunk.tokens), by_token.shape[1])
            gradient[rows] = by_token[chunk.tokens[rows]]
            backprop(gradient)

    return [vectors[start:end] for start, end in pairwise(batch.doc_starts)], backprop_chunks
