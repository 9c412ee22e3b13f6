"""A teacher's soft labels, stored on docs for a student to learn from."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations import (
    GOLD_KEY,
    PARTIAL,
    TEACHER,
    TEACHER_FORMAT,
    gold_mentions,
    is_complete,
)
from ..models.windows import Mentions, find_windows
from ..pipeline.fine_entities import FineEntities
from ..pipeline.fine_types import FineTypes, as_mentions, runs
from ..pipeline.loading import find_typer
from ..taxonomy.arrays import Floats

# The soft label keeps this many types; the rest of the tail is tiny.
KEPT_TYPES = 10


class Teacher:
    """Gold mentions keep their spans and types. In text that is not fully marked, the teacher's
    pipeline adds the mentions that it finds, and the doc then counts as fully marked.
    """

    def __init__(self, nlp: Language, temperature: float) -> None:
        self.nlp, self.pipe, self.temperature = nlp, find_typer(nlp), temperature
        self.upstream = nlp.pipe_names[: nlp.pipe_names.index(self.pipe.name)]
        self.finds_mentions = self.pipe.finds_mentions or any(
            {"doc.ents", "doc.spans"} & set(nlp.get_pipe_meta(name).assigns)
            for name in self.upstream
        )

    def label(self, docs: Sequence[Doc]) -> list[Doc]:
        with self.nlp.select_pipes(enable=self.upstream):
            docs = list(self.nlp.pipe(docs))
        self.pipe.require_weights()
        for run in runs(docs):
            wanting = [self.finds_mentions and not is_complete(doc) for doc in docs[run]]
            for wanted in set(wanting):
                alike = [doc for doc, own in zip(docs[run], wanting, strict=True) if own == wanted]
                self._store(alike, *self._weigh(alike, find=wanted), completed=wanted)
        return docs

    def _weigh(self, docs: list[Doc], *, find: bool) -> tuple[list[list[Span]], Floats]:
        pipe = self.pipe
        spans = [[doc[start:end] for start, end in gold_mentions(doc)] for doc in docs]
        if find:
            for doc, own in zip(docs, spans, strict=True):
                marked = {index for span in own for index in range(span.start, span.end)}
                own += [
                    span
                    for span in pipe.spans_to_type(doc)
                    if marked.isdisjoint(range(span.start, span.end))
                ]
        if find and isinstance(pipe, FineEntities):
            spans, _, probabilities = pipe.find(docs, spans)
            return spans, probabilities
        return spans, _probabilities(pipe, docs, spans)

    def _store(
        self, docs: list[Doc], spans: list[list[Span]], probabilities: Floats, *, completed: bool
    ) -> None:
        tree = self.pipe.interpreter.tree
        soft = tree.end_probabilities(probabilities) ** (1 / self.temperature)
        columns = np.argsort(-soft, axis=1)[:, :KEPT_TYPES]
        soft = np.take_along_axis(soft, columns, axis=1)
        soft = (soft / soft.sum(axis=1, keepdims=True)).round(3)
        rows = zip(columns.tolist(), soft.tolist(), strict=True)
        for doc, own in zip(docs, spans, strict=True):
            gold, mentions = gold_mentions(doc), []
            marked = list(doc.spans.get(GOLD_KEY, ()))
            for span, (best, values) in zip(own, rows, strict=False):
                kept = {
                    tree.labels[i]: value for i, value in zip(best, values, strict=True) if value
                }
                mentions.append([span.start, span.end, kept])
                if (span.start, span.end) not in gold:
                    marked.append(Span(doc, span.start, span.end, tree.labels[best[0]]))
            stored = {
                "format": TEACHER_FORMAT,
                "temperature": self.temperature,
                "mentions": mentions,
            }
            attrs = {TEACHER: stored, PARTIAL: not (completed or is_complete(doc))}
            doc.spans[GOLD_KEY] = SpanGroup(doc, name=GOLD_KEY, spans=marked, attrs=attrs)


def sentences(nlp: Language, texts: Iterable[str]) -> Iterator[Doc]:
    """Raw text as short docs, which batch well in training."""
    for text in texts:
        doc = nlp.make_doc(text)
        windows = find_windows(Mentions([doc], [[]]), everywhere=True)
        firsts, lasts = windows.tokens[windows.cores[:, 0]], windows.tokens[windows.cores[:, 1] - 1]
        for first, last in sorted(zip(firsts.tolist(), lasts.tolist(), strict=True)):
            yield nlp.make_doc(doc[first : last + 1].text)


def _probabilities(pipe: FineTypes, docs: list[Doc], spans: list[list[Span]]) -> Floats:
    if not any(spans):
        return np.zeros((0, len(pipe.labels)))
    return pipe.weigh(pipe.model.get_ref("encoder").predict(as_mentions(docs, spans)), spans)[1]
