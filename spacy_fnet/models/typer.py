"""What every architecture is: an encoder, then the label head."""

from collections.abc import Callable
from typing import Any

from thinc.api import Model

from ..layers.head import LabelHead
from ..taxonomy.arrays import Rows
from .torch_layer import torch_layer
from .windows import Mentions

Encoder = Model[Mentions, Rows]
Typer = Model[Mentions, Rows]


def build_typer(
    encoder: Encoder,
    *,
    dropout: float,
    joint_width: int = 0,
    learn_bias: bool = True,
    rate: float = 1.0,
) -> Typer:
    """The head is built by the component, which knows the types."""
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
    )


def _init(model: Typer, X: Mentions, Y: Any = None) -> None:
    model.get_ref("encoder").initialize(X=X)


def _forward(model: Typer, batch: Mentions, is_train: bool) -> tuple[Rows, Callable]:
    vectors, backprop_encoder = model.get_ref("encoder")(batch, is_train)
    scores, backprop_head = model.get_ref("head")((vectors,), is_train)
    return scores, lambda gradient: backprop_encoder(backprop_head(gradient))
