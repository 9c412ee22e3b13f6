"""How a component starts training, and learns from a batch."""

import random
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate, torch2xp

from ..layers.losses import Loss
from ..layers.losses.softmax import TreeSoftmax
from ..models.frozen import EncodingCache
from ..models.torch_layer import no_gradient, shim_of
from ..models.typer import Typer
from ..models.windows import Mentions
from ..taxonomy.arrays import Rows
from ..taxonomy.decoding import Decoder
from ..training.gold import Gold
from ..training.initializing import initialize_typer
from .stored import StoredTyper

MIN_REMINDERS = 48


class TrainableTyper(StoredTyper):
    def __init__(
        self,
        vocab: Vocab,
        model: Typer,
        name: str,
        loss: Loss,
        decoder: Decoder,
        freeze_encoder: bool,
    ) -> None:
        super().__init__(vocab, model, name)
        self.loss, self.decoder, self.freeze_encoder = loss, decoder, freeze_encoder
        self._encodings = EncodingCache()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | list[str] | None = None,
        corpus: str | Path | None = None,
        hierarchy: str | Path | None = None,
        start_from: str | Path | None = "auto",
    ) -> None:
        """Set the types and the starting weights. docs/training.md describes the arguments."""
        self._encodings = EncodingCache()
        initialize_typer(self, get_examples, nlp, labels, corpus, hierarchy, start_from)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Dropout is a setting of the architecture; `drop` reaches only a `tok2vec` sublayer."""
        examples, losses = list(examples), {} if losses is None else losses
        validate_examples(examples, "fine_types.update")
        loss_function = self._suitable_loss()
        # Calibration belongs to the weights that it was fitted for.
        self.interpreter = replace(
            self.interpreter,
            scale=loss_function.scale,
            independent=loss_function.independent,
            calibration=(),
        )
        if self.model.has_ref("tok2vec"):
            set_dropout_rate(self.model, drop)
        if examples and self.reminders:
            count = min(max(len(examples), MIN_REMINDERS), len(self.reminders))
            examples += random.sample(self.reminders, count)
        gold = Gold.read(examples)
        vectors, backprop, loss = self._begin_update(gold)
        if any(gold.types):
            scores, backprop_head = self.model.get_ref("head").begin_update((vectors,))
            type_loss, d_scores = self._loss_and_gradient(loss_function, gold, scores)
            backprop(backprop_head(d_scores))
            loss += type_loss
        else:
            backprop(vectors)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def _suitable_loss(self) -> Loss:
        """The default hinge would upset weights that learned with a softmax, as the bundled did."""
        clash = self.loss.independent and not self.interpreter.independent
        return TreeSoftmax() if clash else self.loss

    def _begin_update(self, gold: Gold) -> tuple[Any, Callable, float]:
        """The mentions' vectors, their callback, and any loss besides that of the types."""
        if any(gold.types) and not self.freeze_encoder:
            vectors, backprop = self.model.get_ref("encoder").begin_update(gold.mentions)
            return vectors, backprop, 0.0
        if self.model.has_ref("tok2vec") and gold.examples:
            # A shared encoder waits for its last listener before it learns from any of them.
            outputs, backprop = self.model.get_ref("tok2vec").begin_update(gold.mentions.docs)
            backprop([output * 0 for output in outputs])
        return self._encode_gold(gold.mentions) if any(gold.types) else None, no_gradient, 0.0

    def _encode_gold(self, batch: Mentions) -> Rows:
        encoder = self.model.get_ref("encoder")
        # A listener's states change as its upstream learns, so they are never kept.
        if self.freeze_encoder and not self.model.has_ref("tok2vec"):
            return self._encodings.encode(encoder, batch)
        return encoder.predict(batch)

    def _loss_and_gradient(
        self, loss_function: Loss, gold: Gold, scores: Rows
    ) -> tuple[float, Any]:
        device = shim_of(self.model.get_ref("head")).device
        targets = gold.targets(self.interpreter.tree, device, multi_path=self.decoder.multi_path)
        leaf = torch.as_tensor(scores, device=device).requires_grad_()
        loss = loss_function(leaf, targets).mean()
        return loss.item(), torch2xp(torch.autograd.grad(loss, leaf)[0], ops=self.model.ops)
