"""Cutting a batch of docs into the stretches of text that an encoder reads in one pass.

A window is a sentence without its whitespace tokens. A long sentence is cut into cores, each read
with a margin on both sides. A mention belongs to the core in which it starts, and stretches that
window if it has to, so nothing is ever cut off.
"""

from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IS_SPACE, LENGTH, ORTH, SENT_START
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ..io.sentences import STOPS
from ..taxonomy.arrays import Bools, Ints, is_among, ranges

CORE = 96
MARGIN = 16
# Docs go through the model in runs of about this many tokens, whatever the batch size.
RUN_TOKENS = 20_000
WIDE_SPACE, LINE_BREAK = 1, 2
FULL_STOP = np.uint64(get_string_id("."))
OTHER_STOPS = np.array(sorted(map(get_string_id, STOPS - {"."})), dtype=np.uint64)
# A word this short before a full stop may be an abbreviation. A window then goes on, which is
# harmless, so no word need be read. Saved weights were trained on these cuts.
ABBREVIATION = 3


class MentionBatch(NamedTuple):
    """Every encoder's input: docs, and the token offsets of each one's mentions."""

    docs: Sequence[Doc]
    offsets: Sequence[Sequence[tuple[int, int]]]

    @classmethod
    def of_spans(cls, docs: Sequence[Doc], spans: Sequence[Sequence[Span]]) -> "MentionBatch":
        return cls(docs, [[(span.start, span.end) for span in own] for own in spans])

    @property
    def doc_starts(self) -> list[int]:
        """Where each doc starts among the batch's tokens, and where the last one ends."""
        return list(accumulate(map(len, self.docs), initial=0))

    def bounds(self) -> Ints:
        """Each mention's start and end among the batch's tokens."""
        flat = [
            shift + edge
            for shift, pairs in zip(self.doc_starts, self.offsets, strict=False)
            for pair in pairs
            for edge in pair
        ]
        return np.array(flat, dtype=np.int64).reshape(-1, 2)

    def by_doc(self, rows: Any) -> list[Any]:
        """A list or array with a row for each mention, cut into one for each doc."""
        edges = accumulate(map(len, self.offsets), initial=0)
        return [rows[start:end] for start, end in pairwise(edges)]


@dataclass
class Windows:
    """Windows end to end, longest first. A row is one token of one window."""

    docs: Sequence[Doc]
    tokens: Ints  # for each row: its place among the batch's tokens
    orths: Ints  # for each row: its text's hash
    gaps: Ints  # for each row: whether a WIDE_SPACE or a LINE_BREAK was left out before it
    lengths: Ints
    cores: Ints  # for each window: its core's start and end, as rows
    mentions: Ints  # for each mention, by window: that window, and its start and end as rows
    order: Ints  # for each mention: its place in the batch
    words: Any = None  # what the encoder has worked out about each row, kept for its pooler

    def chunks(self, budget: int, *, max_padding: float = 0.3) -> Iterator["Windows"]:
        """Runs of windows of similar length, each within `budget` tokens once padded."""
        if len(self.lengths) == 1:
            yield self
            return
        first = row = 0
        while first < len(self.lengths):
            longest = self.lengths[first]
            run = self.lengths[first : first + max(1, budget // longest)]
            # Windows of a similar length, but enough of them to be worth a call.
            similar = int((run > (1 - max_padding) * longest).sum())
            count = max(similar, min(len(run), budget // 8 // longest))
            rows = slice(row, row + run[:count].sum())
            own = slice(*np.searchsorted(self.mentions[:, 0], [first, first + count]))
            yield Windows(
                self.docs,
                self.tokens[rows],
                self.orths[rows],
                self.gaps[rows],
                run[:count],
                self.cores[first : first + count] - row,
                self.mentions[own] - np.array([first, row, row]),
                self.order[own],
            )
            first, row = first + count, rows.stop


def runs(docs: Sequence[Sized]) -> Iterator[slice]:
    start = tokens = 0
    for end, doc in enumerate(docs, start=1):
        tokens += len(doc)
        if tokens >= RUN_TOKENS or end == len(docs):
            yield slice(start, end)
            start, tokens = end, 0


def find_windows(batch: MentionBatch, *, everywhere: bool = False) -> Windows:
    """The windows that hold a mention or, with `everywhere`, all of them.

    The whole batch is cut at once, with no loop over docs or sentences. Until the last step, a
    position counts the batch's tokens without their whitespace.
    """
    attributes = [ORTH, IS_SPACE, SENT_START, LENGTH]
    table: Any = np.concatenate([doc.to_array(attributes).reshape(-1, 4) for doc in batch.docs])
    bounds, keep = batch.bounds(), table[:, 1] == 0
    sentence_starts = _sentence_starts(batch, table)
    is_one = (
        0 < len(table) <= CORE
        and np.count_nonzero(sentence_starts[1:] | ~keep[1:]) == 0
        and keep[0]
    )
    if is_one and (everywhere or len(bounds)):
        return _one_window(batch, table[:, 0], bounds)

    # 1. Leave out the whitespace, and move the mentions' bounds to match.
    starts, ends = np.searchsorted(np.flatnonzero(keep), bounds.T)
    if (starts == ends).any():
        # A mention of nothing but whitespace still needs a token.
        keep[bounds[starts == ends, 0]] = True
        starts, ends = np.searchsorted(np.flatnonzero(keep), bounds.T)
    tokens = np.flatnonzero(keep)

    # 2. Cut each sentence into the fewest equal cores, and add margins within the sentence.
    sentence_of = np.cumsum(sentence_starts)[tokens]
    _, openings, sizes = np.unique(sentence_of, return_index=True, return_counts=True)
    parts = -(-sizes // CORE)
    part = ranges(np.zeros_like(parts), parts)
    openings, sizes, parts = (np.repeat(values, parts) for values in (openings, sizes, parts))
    cores = openings[:, None] + sizes[:, None] * (part[:, None] + [0, 1]) // parts[:, None]
    lefts = np.maximum(cores[:, 0] - MARGIN, openings)
    rights = np.minimum(cores[:, 1] + MARGIN, openings + sizes)

    # 3. Give each mention to the core in which it starts, whose window must reach its end.
    owners, final = np.searchsorted(cores[:, 0], [starts, ends - 1], side="right") - 1
    np.maximum.at(rights, owners, np.minimum(ends + MARGIN, (openings + sizes)[final]))

    # 4. Lay the windows end to end, longest first. A window's shift turns positions into rows.
    wanted = np.arange(len(cores)) if everywhere else np.unique(owners)
    wanted = wanted[np.argsort((lefts - rights)[wanted], kind="stable")]
    lengths = (rights - lefts)[wanted]
    shifts = np.cumsum(lengths) - lengths - lefts[wanted]
    window_of = np.empty(len(cores), dtype=np.int64)
    window_of[wanted] = np.arange(len(wanted))
    windows = window_of[owners]
    order = np.argsort(windows, kind="stable")
    mentions = np.stack([windows, starts + shifts[windows], ends + shifts[windows]], axis=1)
    tokens = tokens[ranges(lefts[wanted], lengths)]
    cores = cores[wanted] + shifts[:, None]
    gaps = _gaps(batch, table)[tokens]
    return Windows(
        batch.docs, tokens, table[tokens, 0], gaps, lengths, cores, mentions[order], order
    )


def _one_window(batch: MentionBatch, orths: Ints, bounds: Ints) -> Windows:
    """A lone sentence, which `nlp(text)` often gets, needs none of the cutting."""
    size, mentions = len(orths), np.zeros((len(bounds), 3), dtype=np.int64)
    mentions[:, 1:] = bounds
    lengths, cores = np.array([size]), np.array([[0, size]])
    return Windows(
        batch.docs,
        np.arange(size),
        orths,
        np.zeros(size, dtype=np.int64),
        lengths,
        cores,
        mentions,
        np.arange(len(bounds)),
    )


def _gaps(batch: MentionBatch, table: Ints) -> Ints:
    gaps, spaces = np.zeros(len(table) + 1, dtype=np.int64), np.flatnonzero(table[:, 1])
    texts: Any = map(batch.docs[0].vocab.strings.__getitem__, table[spaces, 0].tolist())
    # Some people type two spaces after a full stop, and some files have them at random.
    gaps[spaces + 1] = [
        LINE_BREAK if "\n" in text else WIDE_SPACE * (text != " ") for text in texts
    ]
    return gaps


def _sentence_starts(batch: MentionBatch, table: Ints) -> Bools:
    """The docs' own marks and, where there are none, a guess from punctuation and blank lines."""
    orths, is_space, marks, lengths = table.T
    starts = marks == 1
    if np.count_nonzero(marks) < len(marks):
        ends = is_among(orths, OTHER_STOPS)
        ends[1:] |= (orths[1:] == FULL_STOP) & (lengths[:-1] > ABBREVIATION)
        strings = batch.docs[0].vocab.strings
        for gap in is_space.nonzero()[0].tolist():
            ends[gap] = strings[int(orths[gap])].count("\n") > 1
        starts[1:] |= ends[:-1] & (marks[1:] == 0)
    for start in batch.doc_starts:
        starts[start : start + 1] = True
    return starts
