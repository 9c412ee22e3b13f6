"""Keeping a model near its starting point while it has seen few mentions.

Types that were matched to a trained model's start out well. Fitting a few hundred mentions exactly
would then lose more than it gains, however the training is configured.
"""

from ..models.torch_layer import shim_of, torch_layers
from ..models.typer import Typer
from .gold import Gold

# The precision of a Gaussian prior on the label embeddings, for mentions that are scaled to lie at
# a mean squared distance of 1 from their centre.
PRECISION = 0.5
# From so many mentions on, the encoder learns at its full rate.
ENOUGH_MENTIONS = 1500
# Past this, the prior has no say, and mentions are no longer counted.
MAX_COUNTED = 20_000


class Restraint:
    """`mentions` are those of the training corpus. Any further ones are counted as they come."""

    def __init__(self, model: Typer, mentions: int, spread: float) -> None:
        head = shim_of(model.get_ref("head")).module
        self._start = head.embeddings.detach().clone(), head.bias.detach().clone()
        self._precisions = PRECISION * spread**2, PRECISION
        self._mentions = mentions
        self._seen: set[int] = set()

    def count(self, gold: Gold) -> None:
        if max(len(self._seen), self._mentions) < MAX_COUNTED:
            for doc, offsets in zip(*gold.mentions, strict=True):
                words = doc.to_array("ORTH").tobytes()
                self._seen.update(hash((words, own)) for own in offsets)

    def apply(self, model: Typer) -> None:
        """Add the prior to a gradient that is a mean over mentions, and set the encoder's pace."""
        mentions, head = max(len(self._seen), self._mentions, 1), shim_of(model.get_ref("head"))
        learned = head.module.embeddings, head.module.bias
        for weights, start, precision in zip(learned, self._start, self._precisions, strict=True):
            if weights.grad is not None:
                weights.grad += precision / mentions * (weights.detach() - start)
        for name, shim in torch_layers(model.get_ref("encoder")).items():
            if name != "tagger":
                shim.pace = min(1.0, mentions / ENOUGH_MENTIONS) ** 2
