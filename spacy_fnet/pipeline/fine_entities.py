"""The `fine_entities` component: it finds mentions as well as typing them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations import gold_mentions, is_complete
from ..errors import UserError
from ..models.finder import begin_joint_update, find_and_encode
from ..taxonomy.arrays import Floats, Ints
from ..taxonomy.metrics import precision_recall
from ..taxonomy.paths import deepest
from ..training.gold import Gold
from .fine_types import FineTypes, Typed, as_mentions, runs


class FineEntities(FineTypes):
    """Entities that a doc already has are kept, and new ones fill the gaps between them."""

    finds_mentions = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if not self.model.get_ref("encoder").has_ref("tagger"):
            raise UserError(
                "This architecture cannot find mentions. Use spacy_fnet.FastTyper.v1, "
                "TransformerTyper.v1 or Tok2VecTyper.v1."
            )

    def predict(self, docs: Iterable[Doc]) -> list[Typed]:
        docs, predictions = list(docs), []
        for run in runs(docs):
            spans, scores, probabilities = self.find(
                docs[run], [self.spans_to_type(doc) for doc in docs[run]]
            )
            tree = self.interpreter.tree
            types = iter(self.interpreter.decode(self.decoder, scores, probabilities))
            # Even a mention that is too unsure for a type needs a label.
            tops = iter(probabilities[:, tree.levels[0]].argmax(axis=1).tolist())
            for own in spans:
                for span, top in zip(own, tops, strict=False):
                    if not span.label:
                        span.label_ = tree.labels[top]
                predictions.append(list(zip(own, types, strict=False)))
        return predictions

    def find(
        self, docs: Sequence[Doc], known: Sequence[Sequence[Span]]
    ) -> tuple[list[list[Span]], Floats, Floats]:
        """Each doc's `known` spans, then new, unlabelled ones in the gaps; and `weigh` of all."""
        self.require_weights()
        spans = [list(own) for own in known]
        batch = as_mentions(docs, spans)
        bounds, vectors = find_and_encode(self.model.get_ref("encoder"), batch)
        given = sum(map(len, spans))
        rows = batch.by_doc(list(range(given)))

        starts = np.array(batch.doc_starts)
        taken = bytearray(np.concatenate([doc.to_array("ENT_TYPE") != 0 for doc in docs]))
        for start, end in bounds[:given].tolist():
            taken[start:end] = b"\1" * (end - start)
        order = given + np.argsort(bounds[given:, 0], kind="stable")
        owners = np.searchsorted(starts, bounds[order, 0], side="right") - 1
        for row, owner, shift, (start, end) in zip(
            order.tolist(),
            owners.tolist(),
            starts[owners].tolist(),
            bounds[order].tolist(),
            strict=True,
        ):
            if 1 not in taken[start:end]:
                taken[start:end] = b"\1" * (end - start)
                spans[owner].append(Span(docs[owner], start - shift, end - shift))
                rows[owner].append(row)
        kept: Ints = np.array([row for own in rows for row in own], dtype=np.int64)
        return spans, *self.weigh(vectors[kept], spans)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Typed]) -> None:
        docs = list(docs)
        for doc, typed in zip(docs, predictions, strict=True):
            entities = {span.start: span for span, _ in typed} | {
                ent.start: ent for ent in doc.ents
            }
            doc.set_ents(list(entities.values()))
        super().set_annotations(docs, predictions)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Adds end-to-end scores on the fully marked docs: of spans, and of spans with types."""
        examples = list(examples)
        scores = super().score(examples)
        spans = typed = found = total = 0
        for example in (example for example in examples if is_complete(example.reference)):
            reference = example.reference
            gold = {
                (reference[start:end].start_char, reference[start:end].end_char): labels
                for (start, end), labels in gold_mentions(reference).items()
            }
            total += len(gold)
            for span in self.spans_to_type(example.predicted):
                labels = gold.get((span.start_char, span.end_char), [])
                found += 1
                spans += bool(labels)
                typed += span._.fine_type in deepest(labels)
        for unit, shared in (("mentions", spans), ("ents", typed)):
            for measure, value in precision_recall(shared, found, total).items():
                scores[f"fine_{unit}_{measure}"] = value
        return scores

    def _begin_update(self, gold: Gold) -> tuple[Any, Callable, float]:
        docs = gold.mentions.docs
        if all(token.is_space for doc in docs for token in doc):
            return super()._begin_update(gold)
        complete = [is_complete(example.reference) for example in gold.examples]
        return begin_joint_update(self.model.get_ref("encoder"), gold.mentions, complete)
