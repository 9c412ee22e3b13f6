"""Placing the mentions that the finder proposes among the entities that docs already have."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc, Span

from ..models.windows import MentionBatch
from ..taxonomy.arrays import Ints

# The `ent_iob` of a token that starts an entity or, with no label, is blocked from being in one.
BEGINS = 3


def fill_gaps(
    batch: MentionBatch, known: Sequence[Sequence[Span]], bounds: Ints
) -> tuple[list[list[Span]], Ints]:
    """Each doc's `known` spans and then the new ones that fit, and each one's row in `bounds`.

    `bounds` holds the known mentions and then the proposed ones, among the batch's tokens.
    """
    spans, given = [list(own) for own in known], sum(map(len, known))
    rows = batch.by_doc(list(range(given)))
    marks = np.concatenate([doc.to_array([ENT_TYPE, ENT_IOB]).reshape(-1, 2) for doc in batch.docs])
    taken = bytearray((marks[:, 0] != 0) | (marks[:, 1] == BEGINS))
    for start, end in bounds[:given].tolist():
        taken[start:end] = b"\1" * (end - start)
    doc_starts, owner = batch.doc_starts, 0
    for (start, end), row in sorted(
        zip(bounds[given:].tolist(), range(given, len(bounds)), strict=True)
    ):
        while start >= doc_starts[owner + 1]:
            owner += 1
        if 1 not in taken[start:end]:
            taken[start:end] = b"\1" * (end - start)
            shift = doc_starts[owner]
            spans[owner].append(Span(batch.docs[owner], start - shift, end - shift))
            rows[owner].append(row)
    return spans, np.array([row for own in rows for row in own], dtype=np.int64)


def add_entities(doc: Doc, spans: Sequence[Span]) -> None:
    """Entities that the doc has stay as they are, and so do its blocked tokens."""
    marks = doc.to_array(ENT_IOB)
    if marks.any():
        new = [span for span in spans if marks[span.start] != BEGINS]
        unmarked = [doc[index : index + 1] for index in np.flatnonzero(marks == 0).tolist()]
        doc.set_ents([], outside=unmarked, default="unmodified")
        doc.set_ents(new, default="unmodified")
    else:
        doc.set_ents(list(spans))
