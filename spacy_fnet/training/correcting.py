"""Preparing a trained model to learn corrections, and nothing else."""

from collections.abc import Sequence

import torch
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import UserError
from ..models.torch_layer import shim_of
from ..models.typer import Typer
from .gold import Gold

# Each one costs every later prediction a little time.
MAX_CORRECTIONS = 5000


def check_count(count: int) -> None:
    if count > MAX_CORRECTIONS:
        raise UserError(
            f"A model takes at most {MAX_CORRECTIONS:,} corrected mentions, and this would have "
            "more. With so many, train on them with transfer.cfg."
        )


def add_corrections(model: Typer, docs: Sequence[Doc]) -> None:
    """Give the head a place for each gold mention of the docs, beside any that it has."""
    shim = shim_of(model.get_ref("head"))
    mentions = Gold.read([Example(doc, doc) for doc in docs]).mentions
    vectors = torch.as_tensor(model.get_ref("encoder").predict(mentions), device=shim.device)
    vectors = torch.nn.functional.normalize(vectors, dim=1)
    saved = shim.module.state_dict()
    weights = vectors.new_zeros(shim.sizes["types"], len(vectors))
    if shim.module.corrections is not None:
        vectors = torch.cat([saved["corrections.vectors"], vectors])
        weights = torch.cat([saved["corrections.weights"], weights], dim=1)
    check_count(len(vectors))
    head = shim.build(**{**shim.sizes, "corrections": len(vectors)})
    head.load_state_dict({**saved, "corrections.vectors": vectors, "corrections.weights": weights})
