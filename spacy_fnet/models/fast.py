"""The fast architecture, which the bundled model has: a BiLSTM over word pieces."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from spacy.util import registry
from thinc.api import Model

from .. import pretrained
from ..errors import UserError
from ..layers.pieces import PieceLSTM, reduce_table
from ..taxonomy.arrays import Rows
from .span_encoder import TokenStates, build_span_encoder
from .torch_layer import shim_of, torch_layer
from .typer import Typer, build_typer
from .windows import Windows
from .word_pieces import WordPieces

TOKEN_BUDGET = 3072

# Shared by the components that have the same vocabulary, and never saved or pickled.
_word_pieces = lru_cache(maxsize=4)(WordPieces)


@registry.architectures("spacy_fnet.FastTyper.v1")
def build_fast_typer(
    pieces: str | None = None,
    embedding_width: int = 192,
    width: int = 128,
    depth: int = 1,
    hidden_width: int = 512,
    dropout: float = 0.15,
) -> Typer:
    """`pieces` names a Hugging Face encoder, or its folder, whose word pieces and embedding table
    training starts from. Without it they are the bundled model's pieces, with random embeddings.
    """
    states = build_piece_states(pieces, embedding_width, width, depth, dropout)
    encoder = build_span_encoder(states, hidden_width=hidden_width, dropout=dropout)
    return build_typer(encoder, dropout=dropout)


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
    source, shim = model.attrs["pieces"], shim_of(model.layers[0])
    if source:
        tokenizer = _model_file(source, "tokenizer.json").read_text(encoding="utf-8")
    else:
        tokenizer = pretrained.read_tokenizer()
    shim.notes = {"tokenizer": tokenizer}
    table = shim.build(rows=_word_pieces(tokenizer).rows).table
    with torch.no_grad():
        table.normal_(std=0.3)
        if source:
            reduced = reduce_table(_embedding_table(source), table.shape[1])[: len(table)]
            table[: len(reduced), : reduced.shape[1]] = reduced


def _forward(model: TokenStates, windows: Windows, is_train: bool) -> tuple[Rows, Callable]:
    network = model.layers[0]
    word_pieces = _word_pieces(shim_of(network).notes["tokenizer"])
    pieces, cases, sizes = word_pieces.split(windows.orths, windows.docs[0].vocab.strings)
    lengths = np.add.reduceat(sizes, windows.lengths.cumsum() - windows.lengths)
    return network((pieces, cases, sizes.cumsum() - sizes, lengths), is_train)


def _embedding_table(source: str) -> torch.Tensor:
    with safe_open(_model_file(source, "model.safetensors"), framework="pt") as weights:
        names = weights.keys()
        for name in names:
            if name.endswith(("word_embeddings.weight", "tok_embeddings.weight")):
                return weights.get_tensor(name)
    raise UserError(f"pieces = {source!r} has no table of word embeddings. Name a BERT-like model.")


def _model_file(source: str, name: str) -> Path:
    if Path(source).is_dir():
        return Path(source, name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(source, name))
