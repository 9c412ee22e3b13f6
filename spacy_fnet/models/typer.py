"""What every architecture is: an encoder, a record of what it can do, and the label head."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Model

from ..layers.head import LabelHead
from ..taxonomy.arrays import DeviceArray, Floats
from .torch_layer import no_gradient, torch_layer
from .windows import MentionBatch

Encoder = Model[MentionBatch, DeviceArray]
Typer = Model[MentionBatch, DeviceArray]


@dataclass(frozen=True)
class EncoderTraits:
    """All that a component may know about an architecture."""

    # It has the layers `states` and `tagger`, which `fine_entities` needs.
    finds_mentions: bool = True
    # It has a `tok2vec` layer. That may be a listener, which reads only its upstream's docs.
    wraps_tok2vec: bool = False
    reads_vectors: bool = False
    # Even new weights know what words mean.
    knows_language: bool = False
    # The user has chosen no sizes or word pieces, so a pretrained model may bring its own.
    takes_pretrained: bool = False
    # The config of a model that these weights fit, without `dropout`, where it can be told.
    architecture: dict[str, Any] | None = None
    dropout: float | None = None
    # Its layers are so small that threads gain little, and lose much on a busy machine.
    one_thread: bool = False
    # Given the model and some words, a vector for each that tells which are alike in meaning.
    embed_words: Callable[[Typer, list[str]], Floats] | None = None
    # What a package made of the pipeline must install.
    requirements: tuple[str, ...] = ()


def traits_of(model: Typer) -> EncoderTraits:
    return model.attrs["traits"]


@contextmanager
def own_threads(model: Typer) -> Iterator[None]:
    """Run a small model on one thread, unless OMP_NUM_THREADS asks for more."""
    threads = torch.get_num_threads()
    if threads == 1 or not traits_of(model).one_thread or "OMP_NUM_THREADS" in os.environ:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def build_typer(
    encoder: Encoder,
    traits: EncoderTraits,
    *,
    dropout: float,
    joint_width: int = 0,
    learn_bias: bool = True,
    rate: float = 1.0,
) -> Typer:
    """The head's weights are built once the types are known."""
    head = torch_layer(
        "head",
        LabelHead,
        rate=rate,
        joint_width=joint_width,
        learn_bias=learn_bias,
        dropout=dropout,
    )
    return Model(
        "typer",
        _forward,
        init=_init,
        layers=[encoder, head],
        refs={"encoder": encoder, "head": head},
        attrs={"traits": traits},
    )


def _init(model: Typer, X: MentionBatch, Y: Any = None) -> None:
    model.get_ref("encoder").initialize(X=X)


def _forward(
    model: Typer, batch: MentionBatch | Sequence[Doc], is_train: bool
) -> tuple[DeviceArray, Callable]:
    """A row of scores for each mention. Given docs, as by `spacy debug model`, for each entity."""
    if not isinstance(batch, MentionBatch):
        batch = MentionBatch.of_spans(batch, [doc.ents for doc in batch])
    if not any(batch.offsets):
        return model.ops.alloc2f(0, 0), no_gradient
    vectors, backprop_encoder = model.get_ref("encoder")(batch, is_train)
    scores, backprop_head = model.get_ref("head")((vectors,), is_train)
    return scores, lambda gradient: backprop_encoder(backprop_head(gradient))
