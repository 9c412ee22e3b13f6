"""Preparing a trained model to learn corrections, and nothing else."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger
from spacy.vocab import Vocab

from ..errors import UserError
from ..models.torch_layer import shim_of
from ..models.typer import Typer, traits_of
from ..taxonomy.entries import TypeEntry
from ..taxonomy.paths import deepest
from .adding import add_types
from .gold import NO_GOLD, Gold
from .state import TyperState

# Each one costs every later prediction a little time.
MAX_CORRECTIONS = 5000


def check_count(count: int) -> None:
    if count > MAX_CORRECTIONS:
        raise UserError(
            f"A model takes at most {MAX_CORRECTIONS:,} corrected mentions, and this would have "
            "more. With so many, train on them with transfer.cfg."
        )


def state_to_correct(
    previous: TyperState | None,
    entries: Sequence[TypeEntry],
    docs: Sequence[Doc],
    vocab: Vocab,
    *,
    finds_mentions: bool,
) -> TyperState:
    """`entries` has each type that the docs use, and any others to add."""
    if previous is None or traits_of(previous.model).wraps_tok2vec:
        raise UserError(
            "Corrections need a trained model with an encoder of its own. Name one with "
            "--initialize.components.fine_types.start_from."
        )
    if not docs:
        raise UserError(NO_GOLD)
    if finds_mentions and not _has_tagger(previous.model):
        raise UserError(
            "The model to correct does not find mentions. Add "
            "--components.fine_types.factory fine_types."
        )
    new = list({own.path: own for own in entries if own.path not in previous.tree.index}.values())
    if new:
        paths = ", ".join(deepest(entry.path for entry in new))
        logger.warning(f"The corrections add types that the model lacks: {paths}.")
        previous = add_types(previous, vocab, new)
    _add_corrections(previous.model, docs)
    return replace(previous, rehearsal_examples=(), restraint=None, learns_only_corrections=True)


def _has_tagger(model: Typer) -> bool:
    return shim_of(model.get_ref("encoder").get_ref("tagger")).module is not None


def _add_corrections(model: Typer, docs: Sequence[Doc]) -> None:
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
