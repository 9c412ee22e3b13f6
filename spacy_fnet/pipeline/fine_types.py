"""The `fine_types` component: it types spans that something else has found."""

import warnings
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY
from ..errors import UserError
from ..layers.losses import Loss
from ..models.span_encoder import name_of
from ..models.typer import Typer
from ..models.windows import Mentions
from ..taxonomy.arrays import Floats, Rows
from ..taxonomy.decoding import Decoder, most_specific
from ..taxonomy.metrics import score_types
from ..taxonomy.paths import with_ancestors
from ..training.gold import NO_GOLD, Gold
from .extensions import clear_types, write_types
from .trainable import TrainableTyper

Types = dict[str, float]
Typed = list[tuple[Span, Types]]

# Docs go through the model in runs of about this many tokens, whatever the batch size.
RUN_TOKENS = 20_000


class GoldResult(NamedTuple):
    span: Span
    gold: frozenset[str]
    predicted: Types


class FineTypes(TrainableTyper):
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
        super().__init__(vocab, model, name, loss, decoder, freeze_encoder)
        if spans_key is not None and spans_key == output_spans_key:
            raise UserError(f"output_spans_key would overwrite {spans_key!r}. Use another name.")
        self.skip_labels = frozenset(skip_labels)
        self.use_document = use_document
        self.spans_key, self.output_spans_key = spans_key, output_spans_key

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


def as_mentions(docs: Sequence[Doc], spans: Sequence[Sequence[Span]]) -> Mentions:
    return Mentions(docs, [[(span.start, span.end) for span in own] for own in spans])


def runs(docs: Sequence[Sized]) -> Iterator[slice]:
    start = tokens = 0
    for end, doc in enumerate(docs, start=1):
        tokens += len(doc)
        if tokens >= RUN_TOKENS or end == len(docs):
            yield slice(start, end)
            start, tokens = end, 0
