"""The architecture over any of spaCy's token encoders, its own or a listener."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ..errors import UserError
from ..taxonomy.arrays import DeviceArray
from .span_encoder import TokenStates, build_span_encoder
from .torch_layer import avoid_hang_after_fork
from .typer import EncoderTraits, Typer, build_typer
from .windows import Windows


@registry.architectures("spacy_fnet.Tok2VecTyper.v1")
def build_tok2vec_typer(
    tok2vec: Model[list[Doc], list[DeviceArray]], hidden_width: int = 256, dropout: float = 0.15
) -> Typer:
    states: TokenStates = Model(
        "tok2vec_states",
        _forward,
        init=_init,
        layers=[tok2vec],
        attrs={"budget": None},
        dims={"nO": None},
    )
    encoder = build_span_encoder(states, hidden_width=hidden_width, dropout=dropout)
    traits = EncoderTraits(wraps_tok2vec=True, reads_vectors=True)
    typer = build_typer(encoder, traits, dropout=dropout)
    typer.set_ref("tok2vec", tok2vec)
    return typer


def _init(model: TokenStates, X: Windows, Y: Any = None) -> None:
    tok2vec = model.layers[0]
    tok2vec.initialize(X=list(X.docs))
    model.set_dim("nO", tok2vec.predict(list(X.docs))[0].shape[1])


def _forward(model: TokenStates, windows: Windows, is_train: bool) -> tuple[DeviceArray, Callable]:
    avoid_hang_after_fork()
    ops: Any = model.ops
    outputs, backprop_docs = model.layers[0](list(windows.docs), is_train)
    width = model.get_dim("nO")
    pairs = zip(windows.docs, outputs, strict=True)
    tokens = ops.xp.concatenate([ops.asarray(rows).reshape(len(doc), width) for doc, rows in pairs])
    states = tokens[windows.tokens]
    if not is_train:
        _require_states(windows, ops.to_numpy(states[windows.mentions[:, 1]].any(axis=1)))

    def backprop(gradient: DeviceArray) -> None:
        totals = ops.alloc2f(*tokens.shape)
        if len(gradient):
            ops.scatter_add(totals, ops.asarray1i(windows.tokens), gradient)
        backprop_docs(ops.xp.split(totals, np.cumsum([len(doc) for doc in windows.docs])[:-1]))

    return states, backprop


def _require_states(windows: Windows, has_state: np.ndarray) -> None:
    """A listener gives zeros, silently, for text that its upstream component did not read."""
    strings = windows.docs[0].vocab.strings
    for orth in windows.orths[windows.mentions[~has_state, 1]].tolist():
        if strings[orth].isalnum():
            raise UserError(
                f"The shared encoder gave no output for {strings[orth][:40]!r}. Keep its component "
                "enabled and before this one, or call nlp.replace_listeners before sourcing. Give "
                "a shared transformer the span getter spacy_fnet.sentence_windows.v1, which "
                "never cuts text off."
            )
