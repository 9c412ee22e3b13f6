"""`FastTyper.v2`, which the bundled model has: convolutions over tokens, with a name memory."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model

from ..layers.convolution import TokenCNN
from ..layers.tagger import ConvTagger
from ..taxonomy.arrays import DeviceArray, Floats, Ints
from .fast_typer import build_fast_typer
from .name_keys import SpanHasher
from .name_table import EMPTY_TABLE, NameTable
from .span_encoder import TokenStates, build_span_encoder
from .token_features import name_matches, token_shapes, word_reader
from .torch_layer import shim_of, torch_layer
from .typer import Typer
from .windows import Windows
from .word_pieces import build_with_pieces

NAME = "spacy_fnet.FastTyper.v2"
SIZES = {"embedding_width": 160, "width": 192, "depth": 4, "hidden_width": 512}
MEMORY_WIDTH = 128
TOKEN_BUDGET = 2048


class NameMemory(torch.nn.Module):
    """Holds a table's arrays, so that they are saved and loaded with the weights."""

    def __init__(self, **shapes: list[int]) -> None:
        super().__init__()
        for name, empty in EMPTY_TABLE.items():
            self.register_buffer(name, torch.from_numpy(np.zeros(shapes[name], dtype=empty.dtype)))

    @cached_property
    def table(self) -> NameTable:
        return NameTable(**{name: array.cpu().numpy() for name, array in self.named_buffers()})


@registry.architectures(NAME)
def build_cnn_typer(
    pieces: str | None = None,
    memory: str | None = None,
    embedding_width: int = SIZES["embedding_width"],
    width: int = SIZES["width"],
    depth: int = SIZES["depth"],
    hidden_width: int = SIZES["hidden_width"],
    dropout: float = 0.15,
) -> Typer:
    """New weights start from `pieces`, as in `FastTyper.v1`, and from `memory`: the file of a
    table that the recipe built. Without it the memory is empty.
    """
    network = torch_layer(
        "token_cnn",
        TokenCNN,
        embedding_width=embedding_width,
        width=width,
        depth=depth,
        dropout=dropout,
    )
    states: TokenStates = Model(
        "tokens",
        _forward,
        init=_init,
        layers=[network, torch_layer("name_memory", NameMemory)],
        attrs={"pieces": pieces, "memory": memory, "budget": TOKEN_BUDGET, "look_up": _look_up},
        dims={"nO": width},
    )
    encoder = build_span_encoder(
        states,
        hidden_width=hidden_width,
        dropout=dropout,
        tagger_class=ConvTagger,
        memory_width=MEMORY_WIDTH if hidden_width else 0,
        is_bounded=True,
    )
    sizes = dict(zip(SIZES, (embedding_width, width, depth, hidden_width), strict=True))
    takes_pretrained = sizes == SIZES and not (pieces or memory)
    return build_fast_typer(NAME, encoder, sizes, dropout, takes_pretrained=takes_pretrained)


def _init(model: TokenStates, X: Any = None, Y: Any = None) -> None:
    network, memory = map(shim_of, model.layers)
    build_with_pieces(network, model.attrs["pieces"])
    arrays = dict(np.load(model.attrs["memory"])) if model.attrs["memory"] else EMPTY_TABLE
    layout = {"sizes": {name: list(array.shape) for name, array in arrays.items()}, "notes": {}}
    memory.restore(layout, {name: torch.from_numpy(array) for name, array in arrays.items()})


def _read(model: TokenStates, windows: Windows) -> tuple[np.ndarray, NameTable]:
    network, memory = map(shim_of, model.layers)
    if windows.words is None:
        windows.words = word_reader(network.notes["tokenizer"]).read(windows)
    return windows.words, memory.module.table


def _forward(model: TokenStates, windows: Windows, is_train: bool) -> tuple[DeviceArray, Callable]:
    words, table = _read(model, windows)
    pieces, sizes = words["pieces"], words["size"].astype(np.int64)
    inputs = (
        pieces[pieces >= 0].astype(np.int64),
        sizes.cumsum() - sizes,
        (1 / sizes).astype(np.float32).repeat(sizes),
        token_shapes(windows, words),
        *table.features(name_matches(table, words, windows.lengths).ravel()),
        windows.lengths,
    )
    return model.layers[0](inputs, is_train)


def _look_up(model: TokenStates, windows: Windows, starts: Ints, ends: Ints) -> tuple[Ints, Floats]:
    words, table = _read(model, windows)
    keys = SpanHasher(words["hash"], words["bytes"]).keys(starts, ends - 1)
    return table.features(table.look_up(keys))
