"""The `fine_types` component: it types spans that something else has found."""

import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate, torch2xp

from ..annotations import GOLD_KEY
from ..errors import UserError
from ..layers.losses import Loss
from ..layers.losses.softmax import TreeSoftmax
from ..models.frozen import EncodingCache
from ..models.span_encoder import name_of
from ..models.torch_layer import no_gradient, shim_of
from ..models.typer import Typer
from ..models.windows import Mentions
from ..taxonomy.arrays import Floats, Rows
from ..taxonomy.decoding import Decoder, most_specific
from ..taxonomy.metrics import score_types
from ..taxonomy.paths import with_ancestors
from .extensions import clear_types, write_types
from .gold import NO_GOLD, Gold
from .initializing import initialize_typer
from .stored import StoredTyper

Types = dict[str, float]
Typed = list[tuple[Span, Types]]

# Docs go through the model in runs of about this many tokens, whatever the batch size.
RUN_TOKENS = 20_000
MIN_REMINDERS = 48


class GoldResult(NamedTuple):
    span: Span
    gold: frozenset[str]
    predicted: Types


class FineTypes(StoredTyper):
    def __init__(
        self,
        vocab: Vocab,
        model: Typer,
        name: str,
        loss: Loss,
        decoder: Decoder,
        skip_labels: Iterable[str],
        use_document: bool,
        output_spans_key: str | None,
        *,
        spans_key: str | None = None,
        freeze_encoder: bool = False,
    ) -> None:
        super().__init__(vocab, model, name)
        if spans_key is not None and spans_key == output_spans_key:
            raise UserError(f"output_spans_key would overwrite {spans_key!r}. Use another name.")
        self.loss, self.decoder = loss, decoder
        self.skip_labels = frozenset(skip_labels)
        self.use_document = use_document
        self.spans_key, self.output_spans_key = spans_key, output_spans_key
        self.freeze_encoder = freeze_encoder
        self._encodings = EncodingCache()

    def predict(self, docs: Iterable[Doc]) -> list[Typed]:
        docs = list(docs)
        spans = [self.spans_to_type(doc) for doc in docs]
        typed = zip(spans, self.type_spans(docs, spans), strict=True)
        return [list(zip(*pair, strict=True)) for pair in typed]

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Typed]) -> None:
        for doc, typed in zip(docs, predictions, strict=True):
            clear_types(doc, own_groups={self.spans_key, self.output_spans_key or self.spans_key})
            labelled = [(span, most_specific(types), types) for span, types in typed if types]
            for span, specific, types in labelled:
                write_types(span, specific, types)
            if self.output_spans_key is not None:
                doc.spans[self.output_spans_key] = [
                    Span(doc, span.start, span.end, specific) for span, specific, _ in labelled
                ]

    def spans_to_type(self, doc: Doc) -> list[Span]:
        if self.spans_key is not None and self.spans_key not in doc.spans:
            message = f"{self.name!r} types doc.spans[{self.spans_key!r}], which nothing has set."
            warnings.warn(message, stacklevel=1)
        spans = doc.ents if self.spans_key is None else doc.spans.get(self.spans_key, ())
        return [span for span in spans if len(span) and span.label_ not in self.skip_labels]

    def type_spans(self, docs: Sequence[Doc], spans: Sequence[Sequence[Span]]) -> list[list[Types]]:
        """Each span's types with their probabilities, general first. The docs are not changed."""
        interpreter, typed = self.interpreter, []
        for run in runs(docs):
            batch = as_mentions(docs[run], spans[run])
            types = []
            if any(batch.offsets):
                vectors = self.model.get_ref("encoder").predict(batch)
                types = interpreter.decode(self.decoder, *self.weigh(vectors, spans[run]))
            typed += batch.by_doc(types)
        return typed

    def encode(self, docs: Iterable[Doc]) -> list[Floats]:
        """For each doc, an array with a row for each span that the component would type."""
        docs = list(docs)
        self.require_weights()
        encoder, ops = self.model.get_ref("encoder"), self.model.ops
        nothing, vectors = ops.alloc2f(0, encoder.get_dim("nO")), []
        for run in runs(docs):
            batch = as_mentions(docs[run], [self.spans_to_type(doc) for doc in docs[run]])
            rows = encoder.predict(batch) if any(batch.offsets) else nothing
            vectors += batch.by_doc(ops.to_numpy(rows))
        return vectors

    def weigh(self, vectors: Rows, spans: Sequence[Sequence[Span]]) -> tuple[Floats, Floats]:
        """The head's scores, and the probabilities once labels and namesakes have had their say."""
        scores = self.model.ops.to_numpy(self.model.get_ref("head").predict((vectors,)))
        labels = [span.label_ for own in spans for span in own]
        names = ([name_of(span) for span in own] for own in spans if self.use_document)
        return scores, self.interpreter.probabilities(scores, labels, names)

    def weigh_gold(self, examples: Sequence[Example]) -> Iterator[tuple[Gold, Floats, Floats]]:
        """`weigh` for the gold mentions, a run of examples at a time."""
        if examples and not any(GOLD_KEY in example.reference.spans for example in examples):
            raise UserError(NO_GOLD)
        self.require_weights()
        for run in runs(examples):
            gold = Gold.read(examples[run])
            if any(gold.types):
                spans = [
                    [doc[a:b] for a, b in own] for doc, own in zip(*gold.mentions, strict=True)
                ]
                yield gold, *self.weigh(self._encode_gold(gold.mentions), spans)

    def predict_gold(self, examples: Iterable[Example]) -> list[GoldResult]:
        results = []
        for gold, scores, probabilities in self.weigh_gold(list(examples)):
            predicted = iter(self.interpreter.decode(self.decoder, scores, probabilities))
            for example, own in zip(gold.examples, gold.types, strict=True):
                for (start, end), labels in own.items():
                    span = example.reference[start:end]
                    results.append(GoldResult(span, with_ancestors(labels), next(predicted)))
        return results

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Scores on the gold mentions, whatever is upstream."""
        results = self.predict_gold(examples)
        gold = [result.gold for result in results]
        if unknown := sorted(frozenset().union(*gold).difference(self.labels)):
            message = f"Gold types that the model lacks count as misses: {', '.join(unknown)}"
            warnings.warn(message, stacklevel=1)
        return score_types(gold, [frozenset(result.predicted) for result in results])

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
        validate_examples(examples, "FineTypes.update")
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


def as_mentions(docs: Sequence[Doc], spans: Sequence[Sequence[Span]]) -> Mentions:
    return Mentions(docs, [[(span.start, span.end) for span in own] for own in spans])


def runs(docs: Sequence[Sized]) -> Iterator[slice]:
    start = tokens = 0
    for end, doc in enumerate(docs, start=1):
        tokens += len(doc)
        if tokens >= RUN_TOKENS or end == len(docs):
            yield slice(start, end)
            start, tokens = end, 0
