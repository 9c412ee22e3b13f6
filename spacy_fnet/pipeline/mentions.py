"""Placing the mentions that the finder or a user's list proposes among a doc's entities."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc, Span

from ..models.windows import MentionBatch
from ..taxonomy.arrays import Ints
from ..taxonomy.repeated_names import bare_name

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


def with_listed(spans: Sequence[Span], listed: Iterable[Span]) -> list[Span]:
    """A listed name replaces the spans that it overlaps. A single word does not cut into a longer
    one: a listing of "Apple" says nothing of "Fiona Apple".
    """
    owners = {index: span for span in spans for index in range(span.start, span.end)}
    replaced: set[int] = set()
    added = []
    for name in listed:
        overlapped = [owners[index] for index in range(name.start, name.end) if index in owners]
        if is_blocked(name) or any(_is_in(name, span) for span in overlapped):
            continue
        replaced.update(map(id, overlapped))
        added.append(name)
    return [*(span for span in spans if id(span) not in replaced), *added]


def _is_in(name: Span, span: Span) -> bool:
    same = (name.start, name.end) in ((own.start, own.end) for own in (span, bare_name(span)))
    return same or len(name) == 1


def is_blocked(span: Span) -> bool:
    return any(token.ent_iob == BEGINS and not token.ent_type for token in span)


def write_spans(doc: Doc, key: str | None, spans: Sequence[Span]) -> None:
    """Add the spans to a group or, for None, to the entities. Any there already is relabelled."""
    if key is None:
        return _write_entities(doc, spans)
    group = doc.spans.setdefault(key, [])  # type: ignore[arg-type]
    labels = {(span.start, span.end): span for span in spans}
    for place, span in enumerate(list(group)):
        span.label = labels.pop((span.start, span.end), span).label
        group[place] = span
    group.extend(labels.values())


def _write_entities(doc: Doc, spans: Sequence[Span]) -> None:
    """The doc keeps its blocked tokens, and its entities that none of the spans overlaps."""
    marks = doc.to_array([ENT_IOB, ENT_TYPE]).reshape(-1, 2)
    if not marks.any():
        return doc.set_ents(list(spans))
    taken = {index for span in spans for index in range(span.start, span.end)}
    kept = [ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end))]
    places = np.flatnonzero((marks[:, 0] == BEGINS) & (marks[:, 1] == 0)).tolist()
    doc.set_ents([*spans, *kept], blocked=[doc[place : place + 1] for place in places])
