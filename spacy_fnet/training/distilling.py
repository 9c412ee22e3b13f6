"""A teacher's soft labels, stored on docs for a student to learn from."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations import GOLD_KEY, PARTIAL, TEACHER, TEACHER_FORMAT, gold_mentions
from ..models.windows import MentionBatch, find_windows
from ..taxonomy.arrays import Floats

# The soft label keeps this many types; the rest of the tail is tiny.
KEPT_TYPES = 10


def soften(ends: Floats, labels: Sequence[str], temperature: float) -> list[dict[str, float]]:
    """`ends` has the probability that each mention's path ends at each type. Likeliest first."""
    soft = ends ** (1 / temperature)
    columns = np.argsort(-soft, axis=1)[:, :KEPT_TYPES]
    soft = np.take_along_axis(soft, columns, axis=1).astype(np.float64)
    soft = (soft / soft.sum(axis=1, keepdims=True)).round(3)
    return [
        {labels[column]: value for column, value in zip(*row, strict=True) if value}
        for row in zip(columns.tolist(), soft.tolist(), strict=True)
    ]


def store_soft_labels(
    doc: Doc,
    labelled: Iterable[tuple[Span, dict[str, float]]],
    temperature: float,
    *,
    partial: bool,
) -> None:
    """Gold mentions keep their types. Any other span becomes one, with its likeliest type."""
    gold, marked, mentions = gold_mentions(doc), list(doc.spans.get(GOLD_KEY, ())), []
    for span, soft in labelled:
        mentions.append([span.start, span.end, soft])
        if (span.start, span.end) not in gold:
            marked.append(Span(doc, span.start, span.end, next(iter(soft))))
    stored = {"format": TEACHER_FORMAT, "temperature": temperature, "mentions": mentions}
    attrs = {TEACHER: stored, PARTIAL: partial}
    doc.spans[GOLD_KEY] = SpanGroup(doc, name=GOLD_KEY, spans=marked, attrs=attrs)


def window_docs(nlp: Language, texts: Iterable[str]) -> Iterator[Doc]:
    """Raw text as short docs, which batch well in training."""
    for text in texts:
        doc = nlp.make_doc(text)
        windows = find_windows(MentionBatch([doc], [[]]), everywhere=True)
        firsts, lasts = windows.tokens[windows.cores[:, 0]], windows.tokens[windows.cores[:, 1] - 1]
        for first, last in sorted(zip(firsts.tolist(), lasts.tolist(), strict=True)):
            yield nlp.make_doc(doc[first : last + 1].text)
