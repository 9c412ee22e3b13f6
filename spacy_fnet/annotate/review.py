"""Choosing the mentions that are most worth a person's time: uncertain, frequent and varied."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span
from spacy.util import minibatch

from ..io.inputs import BadRecord
from ..io.texts import TextRecord
from ..models.windows import MentionBatch, find_windows
from ..taxonomy.arrays import Floats
from ..taxonomy.matching import unit_rows
from .annotator import Annotator

BATCH_SIZE = 256
# The most names that are kept in mind, and then compared with each other.
SHORTLIST = 6000
# So much text is kept on each side of a mention, until its sentence is cut out.
CONTEXT_CHARACTERS = 600
# A mention stands for those whose vectors have at least this cosine with its own.
LEAST_LIKENESS = 0.6


class ReviewItem(NamedTuple):
    """A mention in its text, with the model's answer."""

    text: str
    start: int
    end: int
    label: str
    score: float
    # How often its name occurs, and where this one does.
    mentions: int
    source: str


class Reviewer:
    """Keeps the least certain mention of each name, for a bounded number of names."""

    def __init__(self, annotator: Annotator, count: int) -> None:
        assert annotator.typer is not None
        self.annotator, self.typer, self.count = annotator, annotator.typer, count
        self.counts: Counter[str] = Counter()
        self.rejected: list[BadRecord] = []
        self._items: dict[str, ReviewItem] = {}

    def read(self, records: Iterable[TextRecord | BadRecord]) -> None:
        for batch in minibatch(records, BATCH_SIZE):
            with self.annotator.bounded_memory():
                typed, rejected = self.annotator.annotate(batch)
            self.rejected += rejected
            for own in typed:
                for ent in own.ents:
                    if ent["label"] not in self.typer.settings.skip_labels:
                        self._add(own.record, ent)
            if len(self._items) > 4 * SHORTLIST:
                self._shorten(2 * SHORTLIST)

    def choose(self) -> list[ReviewItem]:
        """At most `count` mentions, the most useful first."""
        self._shorten(SHORTLIST)
        if not self._items:
            return []
        items = [own._replace(mentions=self.counts[name]) for name, own in self._items.items()]
        spans = list(map(self._span, items))
        vectors = self.typer.predictor.encode([own.doc for own in spans], [[own] for own in spans])
        worth = np.array([self._worth(name) for name in self._items])
        rows = cover(self.typer.model.ops.to_numpy(vectors), worth, self.count)
        return [_in_its_sentence(self._labelled(items[i], spans[i]), spans[i]) for i in rows]

    def _add(self, record: TextRecord, ent: dict) -> None:
        name, score = " ".join(ent["text"].lower().split()), (ent["scores"] or [0.5])[-1]
        self.counts[name] += 1
        if name and (name not in self._items or score < self._items[name].score):
            shift = max(ent["start"] - CONTEXT_CHARACTERS, 0)
            text = record.text[shift : ent["end"] + CONTEXT_CHARACTERS]
            start, end, place = ent["start"] - shift, ent["end"] - shift, record.line
            label = ent["fine_type"] or ""
            self._items[name] = ReviewItem(
                text, start, end, label, score, 0, f"{record.file}:{place}"
            )

    def _worth(self, name: str) -> float:
        return (1.03 - self._items[name].score) * (1 + math.log(self.counts[name]))

    def _shorten(self, size: int) -> None:
        kept = heapq.nlargest(size, self._items, key=self._worth)
        self._items = {name: self._items[name] for name in kept}

    def _labelled(self, item: ReviewItem, span: Span) -> ReviewItem:
        """The tools show no span without a label, so an untyped one gets its likeliest."""
        return item if item.label else item._replace(label=self.typer.predictor.best_guess(span))

    def _span(self, item: ReviewItem) -> Span:
        doc = self.annotator.nlp.make_doc(item.text)
        return doc.char_span(item.start, item.end, alignment_mode="expand") or doc[:]


def cover(vectors: Floats, worth: Floats, count: int) -> list[int]:
    """Greedy facility location: each row chosen is the one most like the worth not yet covered."""
    unit = unit_rows(vectors - vectors.mean(axis=0))
    likeness, worth = unit @ unit.T, worth.astype(unit.dtype)
    np.maximum(likeness, LEAST_LIKENESS, out=likeness)
    likeness -= LEAST_LIKENESS
    covered = np.zeros(len(unit), dtype=likeness.dtype)
    # A row's gain only ever falls, so it is worked out again only when it seems the best.
    gains = [(-gain, row) for row, gain in enumerate((likeness @ worth).tolist())]
    heapq.heapify(gains)
    chosen: list[int] = []
    while gains and len(chosen) < count:
        _, row = heapq.heappop(gains)
        gain = float((likeness[row] - covered).clip(min=0) @ worth)
        if gains and gain < -gains[0][0]:
            heapq.heappush(gains, (-gain, row))
        else:
            chosen.append(row)
            np.maximum(covered, likeness[row], out=covered)
    return chosen


def _in_its_sentence(item: ReviewItem, span: Span) -> ReviewItem:
    """Just the text that the model reads, so that a correction fits the mention where it was."""
    tokens = find_windows(MentionBatch.of_spans([span.doc], [[span]])).tokens
    sentence = span.doc[int(tokens[0]) : int(tokens[-1]) + 1]
    shift = min(sentence.start_char, item.start)
    text = item.text[shift : max(sentence.end_char, item.end)]
    return item._replace(text=text, start=item.start - shift, end=item.end - shift)
