"""Learning from one batch of examples."""

import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import torch
from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.training import Example
from thinc.api import torch2xp
from torch.nn.functional import softplus

from ..annotations import is_complete
from ..layers.losses import Loss
from ..layers.losses.hinge import PartialHinge
from ..layers.losses.softmax import TreeSoftmax
from ..models.finder import begin_joint_update
from ..models.torch_layer import no_gradient, shim_of
from ..models.typer import Encoder, Typer, traits_of
from ..models.windows import MentionBatch
from ..taxonomy.arrays import DeviceArray
from ..taxonomy.score_decoder import ScoreDecoder
from .gold import Gold
from .state import TyperState

MIN_REHEARSED = 48
MAX_CACHE_BYTES = 2 << 30


class EncodingCache:
    """Encodes each mention once, for a frozen encoder. Past its limit, it stores no more."""

    def __init__(self) -> None:
        self._vectors: dict[bytes, DeviceArray] = {}
        self._size = 0

    def encode(self, encoder: Encoder, batch: MentionBatch) -> DeviceArray:
        keys = [
            blake2b(
                doc.to_array([ORTH, SPACY, SENT_START]).tobytes() + repr(offsets).encode()
            ).digest()
            for doc, offsets in zip(*batch, strict=True)
        ]
        new = {
            key: index
            for index, key in enumerate(keys)
            if batch.offsets[index] and key not in self._vectors
        }
        found: dict[bytes, DeviceArray] = {}
        if new:
            missing = MentionBatch(*([column[index] for index in new.values()] for column in batch))  # type: ignore[arg-type]
            found = dict(zip(new, missing.by_doc(encoder.predict(missing)), strict=True))
            if self._size < MAX_CACHE_BYTES:
                self._vectors.update(found)
                self._size += sum(4 * vectors.size for vectors in found.values())
        rows = [found.get(key, self._vectors.get(key)) for key in keys]
        return encoder.ops.xp.concatenate([vectors for vectors in rows if vectors is not None])


def default_loss(state: TyperState | None, *, has_soft_labels: bool = False) -> Loss:
    """The kind of loss that the weights were trained with or, for new weights, the paper's."""
    if has_soft_labels or (state is not None and not state.decoder.independent):
        return TreeSoftmax()
    return PartialHinge()


def backpropagate(
    state: TyperState,
    examples: Sequence[Example],
    loss: Loss | None,
    *,
    finds_mentions: bool,
    multi_path: bool,
    frozen: EncodingCache | None,
) -> tuple[TyperState, float]:
    """Add a batch's gradients to the model. Returns the state that now fits it, and the loss."""
    gold, model = Gold.read(examples), state.model
    if state.restraint:
        state.restraint.count(gold)
    if any(gold.types) and state.rehearsal_examples:
        count = min(max(len(examples), MIN_REHEARSED), len(state.rehearsal_examples))
        gold = Gold.read([*examples, *random.sample(state.rehearsal_examples, count)])
    if state.learns_only_corrections:
        finds_mentions = False
    vectors, backprop, total = _encode(model, gold, finds_mentions, frozen)
    if not any(gold.types):
        backprop(vectors)
        return state, total

    loss = loss or default_loss(state)
    if loss.independent != state.decoder.independent:
        warnings.warn(
            "These weights were trained with another kind of loss, so this one will change many "
            "answers at first. To go on with their own, set loss = null.",
            stacklevel=1,
        )
    head = model.get_ref("head")
    targets = gold.targets(state.tree, shim_of(head).device, multi_path=multi_path)
    if not loss.reads_soft_labels and targets.teacher.any():
        warnings.warn(
            "This loss learns only the teacher's best type. To learn from its soft labels, set the "
            "loss to spacy_fnet.TreeSoftmax.v1.",
            stacklevel=1,
        )
    scores, backprop_head = head.begin_update((vectors,))
    leaf = torch.as_tensor(scores, device=shim_of(head).device).requires_grad_()
    mean = loss(leaf, targets).mean()
    if state.decoder.is_open:
        # Every gold mention fits some type.
        mean = mean + softplus(-leaf[:, state.tree.levels[0]].logsumexp(dim=1)).mean()
    backprop(backprop_head(torch2xp(torch.autograd.grad(mean, leaf)[0], ops=model.ops)))
    if state.learns_only_corrections:
        for name, weights in shim_of(head).module.named_parameters():
            weights.grad = weights.grad if name.startswith("corrections.") else None
        return state, mean.item()
    if state.restraint:
        state.restraint.apply(model)
    # Calibration belongs to the weights that it was fitted for.
    kept = {"evidence": state.decoder.evidence, "is_open": state.decoder.is_open}
    decoder = ScoreDecoder(state.tree, loss.scale, loss.independent, **kept)  # type: ignore[arg-type]
    return replace(state, decoder=decoder), total + mean.item()


def _encode(
    model: Typer, gold: Gold, finds_mentions: bool, frozen: EncodingCache | None
) -> tuple[Any, Callable, float]:
    """The mentions' vectors, their callback, and the finder's loss."""
    encoder, batch, shared = model.get_ref("encoder"), gold.mentions, traits_of(model).wraps_tok2vec
    complete = [finds_mentions and is_complete(example.reference) for example in gold.examples]
    if any(complete) and not all(token.is_space for doc in batch.docs for token in doc):
        return begin_joint_update(encoder, batch, complete)
    if any(gold.types) and frozen is None:
        return *encoder.begin_update(batch), 0.0
    if shared and gold.examples:
        # A shared encoder waits for its last listener before it learns from any of them.
        outputs, backprop = model.get_ref("tok2vec").begin_update(batch.docs)
        backprop([output * 0 for output in outputs])
    if not any(gold.types):
        return None, no_gradient, 0.0
    # A listener's states change as its upstream learns, so they are never kept.
    vectors = encoder.predict(batch) if shared or not frozen else frozen.encode(encoder, batch)
    return vectors, no_gradient, 0.0
