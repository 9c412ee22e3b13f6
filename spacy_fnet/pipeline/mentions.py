"""Placing the mentions that the finder or a user's list proposes among a doc's entities."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc, Span

from ..models.windows import MentionBatch
from ..taxonomy.arrays import Ints
from ..taxonomy.repeated_names import bare_name

# The `ent_iob` of a token that starts an entity or, with no label, is blocked from being in one.
BEGINS = 3


def fill_gaps(
    batch: MentionBatch, known: Sequence[Sequence[Span]], found: Ints
) -> list[list[tuple[Span, int]]]:
    """For each doc: the `found` bounds that overlap nothing, as spans, each with its row there.

    Bounds are among the batch's tokens. Known spans, entities and blocked tokens are in the way.
    """
    doc_starts, owner = batch.doc_starts, 0
    taken = bytearray(doc_starts[-1])
    for doc, shift, own in zip(batch.docs, doc_starts, known, strict=False):
        if doc.has_annotation(ENT_IOB):
            marks = doc.to_array([ENT_TYPE, ENT_IOB]).reshape(-1, 2)
            in_the_way = (marks[:, 0] != 0) | (marks[:, 1] == BEGINS)
            taken[shift : shift + len(doc)] = in_the_way.tobytes()
        for span in own:
            taken[shift + span.start : shift + span.end] = b"\1" * len(span)
    spans: list[list[tuple[Span, int]]] = [[] for _ in known]
    for (start, end), row in sorted(zip(found.tolist(), range(len(found)), strict=True)):
        while start >= doc_starts[owner + 1]:
            owner += 1
        if 1 not in taken[start:end]:
            taken[start:end] = b"\1" * (end - start)
            shift = doc_starts[owner]
            spans[owner].append((Span(batch.docs[owner], start - shift, end - shift), row))
    return spans


def with_listed(spans: Sequence[Span], listed: Sequence[Span]) -> list[Span]:
    """A listed name replaces the spans that it overlaps. A single word does not cut into a longer
    one: a listing of "Apple" says nothing of "Fiona Apple".
    """
    if not listed:
        return list(spans)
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
    if not doc.has_annotation(ENT_IOB):
        return doc.set_ents(list(spans))
    marks = doc.to_array([ENT_IOB, ENT_TYPE]).reshape(-1, 2)
    taken = {index for span in spans for index in range(span.start, span.end)}
    kept = [ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end))]
    places = np.flatnonzero((marks[:, 0] == BEGINS) & (marks[:, 1] == 0)).tolist()
    doc.set_ents([*spans, *kept], blocked=[doc[place : place + 1] for place in places])
