"""The encoder for anything that gives each token a state: one pass a window, then pooling.

Its mention tagger reads the same pass, and is built only for a component that finds mentions.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from thinc.api import Model
from torch import nn

from ..layers.pooling import MAX_DISTANCE, MentionPooler
from ..layers.tagger import LSTMTagger
from ..taxonomy.arrays import DeviceArray, Ints, is_among, ranges
from ..taxonomy.repeated_names import LEADING, TRAILING
from .torch_layer import no_gradient, shim_of, torch_layer
from .typer import Encoder
from .windows import MentionBatch, Windows, find_windows

TokenStates = Model[Windows, DeviceArray]

_LEADING, _TRAILING = (
    np.array(sorted(map(get_string_id, words)), dtype=np.uint64) for words in (LEADING, TRAILING)
)
TAGGER_WIDTH = 96
GPU_BUDGET = 32768


def build_span_encoder(
    states: TokenStates,
    *,
    hidden_width: int,
    dropout: float,
    rate: float = 1.0,
    tagger_class: type[nn.Module] = LSTMTagger,
    memory_width: int = 0,
    is_bounded: bool = False,
) -> Encoder:
    """`states.attrs["budget"]` is the padded tokens that one call takes on a CPU, or `None` for a
    layer that must get the whole batch at once. With a `memory_width`, its attribute `look_up`
    gives the pooler each mention's entry in the name memory.
    """
    pooler = torch_layer(
        "pooler",
        MentionPooler,
        rate=rate,
        hidden_width=hidden_width,
        dropout=dropout,
        memory_width=memory_width,
        is_bounded=is_bounded,
    )
    tagger = torch_layer("tagger", tagger_class, rate=rate, width=TAGGER_WIDTH, dropout=dropout)
    return Model(
        "span_encoder",
        _forward,
        init=_init,
        layers=[states, pooler, tagger],
        refs={"states": states, "pooler": pooler, "tagger": tagger},
        dims={"nO": None},
    )


def chunk_states(model: Encoder, windows: Windows) -> Iterator[tuple[Windows, DeviceArray]]:
    """Token states for prediction, a bounded chunk at a time."""
    states = model.get_ref("states")
    budget = states.attrs["budget"]
    if budget and model.ops.device_type == "gpu":
        budget = GPU_BUDGET
    for chunk in windows.chunks(budget) if budget else [windows]:
        yield chunk, states.predict(chunk)


def pool(
    model: Encoder, windows: Windows, states: DeviceArray, mentions: Ints, is_train: bool = False
) -> tuple[DeviceArray, Callable]:
    if not len(mentions):
        return model.ops.alloc2f(0, model.get_dim("nO")), lambda _: model.ops.alloc2f(*states.shape)
    window, starts, ends = mentions.T
    starts = starts + (is_among(windows.orths.take(starts), _LEADING) & (ends - starts > 1))
    ends = ends - (is_among(windows.orths.take(ends - 1), _TRAILING) & (ends - starts > 1))
    reader = model.get_ref("states")
    look_up = reader.attrs.get("look_up")
    entries = look_up(reader, windows, starts, ends) if look_up else ()
    rows = _pooled_rows(windows.lengths, window, starts, ends)
    return model.get_ref("pooler")((states, *rows, *entries), is_train)


def _pooled_rows(lengths: Ints, window: Ints, starts: Ints, ends: Ints) -> tuple[np.ndarray, ...]:
    """The arguments of a `MentionPooler`. NumPy works out small indices faster than torch."""
    sizes, closings = lengths.take(window), lengths.cumsum().take(window)
    openings, lasts = closings - sizes, ends - 1
    firsts = np.array([starts, lasts, starts, openings]).T.ravel()
    counts = np.array([starts + 1, ends, ends, closings]).T.ravel() - firsts
    shares = (1 / counts).astype(np.float32).repeat(counts)

    rows = openings[:, None] + np.arange(max(sizes.tolist()))
    nearest = np.minimum(np.maximum(rows, starts[:, None]), lasts[:, None])
    distances = np.minimum(np.maximum(rows - nearest + MAX_DISTANCE, 0), 2 * MAX_DISTANCE)
    padding = rows >= closings[:, None]
    rows *= ~padding
    return ranges(firsts, counts), counts.cumsum() - counts, shares, rows, distances, padding


def _init(model: Encoder, X: MentionBatch, Y: Any = None) -> None:
    states = model.get_ref("states")
    states.initialize(X=find_windows(X, everywhere=True))
    pooler = shim_of(model.get_ref("pooler")).build(input_width=states.get_dim("nO"))
    model.set_dim("nO", pooler.output_width)


def _forward(model: Encoder, batch: MentionBatch, is_train: bool) -> tuple[DeviceArray, Callable]:
    windows = find_windows(batch)
    vectors: DeviceArray = model.ops.alloc2f(len(windows.order), model.get_dim("nO"))
    if not is_train:
        for chunk, states in chunk_states(model, windows):
            vectors[chunk.order] = pool(model, chunk, states, chunk.mentions)[0]
        return vectors, no_gradient

    states, backprop_states = model.get_ref("states").begin_update(windows)
    vectors[windows.order], backprop = pool(model, windows, states, windows.mentions, True)
    return vectors, lambda gradient: backprop_states(backprop(gradient[windows.order]))
