"""`FastTyper.v1`: a BiLSTM over word pieces."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.util import registry
from thinc.api import Model

from ..layers.piece_lstm import PieceLSTM
from ..taxonomy.arrays import DeviceArray
from .fast_typer import build_fast_typer
from .span_encoder import TokenStates, build_span_encoder
from .torch_layer import shim_of, torch_layer
from .typer import Typer
from .windows import Windows
from .word_pieces import build_with_pieces, word_pieces

NAME = "spacy_fnet.FastTyper.v1"
SIZES = {"embedding_width": 192, "width": 128, "depth": 1, "hidden_width": 512}
TOKEN_BUDGET = 3072


@registry.architectures(NAME)
def build_lstm_typer(
    pieces: str | None = None,
    embedding_width: int = SIZES["embedding_width"],
    width: int = SIZES["width"],
    depth: int = SIZES["depth"],
    hidden_width: int = SIZES["hidden_width"],
    dropout: float = 0.15,
) -> Typer:
    """`pieces` names a Hugging Face encoder, or its folder, whose word pieces and embedding table
    training starts from. Without it they are the bundled model's pieces, with random embeddings.
    """
    states = build_piece_states(pieces, embedding_width, width, depth, dropout)
    encoder = build_span_encoder(states, hidden_width=hidden_width, dropout=dropout)
    sizes = dict(zip(SIZES, (embedding_width, width, depth, hidden_width), strict=True))
    takes_pretrained = sizes == SIZES and not pieces
    return build_fast_typer(NAME, encoder, sizes, dropout, takes_pretrained=takes_pretrained)


def build_piece_states(
    pieces: str | None, embedding_width: int, width: int, depth: int, dropout: float
) -> TokenStates:
    network = torch_layer(
        "piece_lstm",
        PieceLSTM,
        embedding_width=embedding_width,
        width=width,
        depth=depth,
        dropout=dropout,
    )
    return Model(
        "pieces",
        _forward,
        init=_init,
        layers=[network],
        attrs={"pieces": pieces, "budget": TOKEN_BUDGET},
        dims={"nO": embedding_width + 2 * width},
    )


def _init(model: TokenStates, X: Any = None, Y: Any = None) -> None:
    build_with_pieces(shim_of(model.layers[0]), model.attrs["pieces"])


def _forward(model: TokenStates, windows: Windows, is_train: bool) -> tuple[DeviceArray, Callable]:
    network = model.layers[0]
    splitter = word_pieces(shim_of(network).notes["tokenizer"])
    pieces, cases, sizes = splitter.split(windows.orths, windows.docs[0].vocab.strings)
    lengths = np.add.reduceat(sizes, windows.lengths.cumsum() - windows.lengths)
    return network((pieces, cases, sizes.cumsum() - sizes, lengths), is_train)
