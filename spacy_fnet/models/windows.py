"""Cutting a batch of docs into the stretches of text that an encoder reads in one pass.

A window is a sentence without its whitespace tokens. A long sentence is cut into cores, each read
with a margin on both sides. A mention belongs to the core in which it starts, and stretches that
window if it has to, so nothing is ever cut off.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IS_SPACE, LENGTH, ORTH, SENT_START
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..taxonomy.arrays import Bools, Ints, ranges

CORE = 96
MARGIN = 16
FULL_STOP = np.uint64(get_string_id("."))
OTHER_STOPS = np.array([get_string_id(mark) for mark in "!?。！？।؟"], dtype=np.uint64)
# Before a full stop, a word this short may be an abbreviation.
ABBREVIATION = 3


class Mentions(NamedTuple):
    """Every encoder's input: docs, and the token offsets of each one's mentions."""

    docs: Sequence[Doc]
    offsets: Sequence[Sequence[tuple[int, int]]]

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
    lengths: Ints
    cores: Ints  # for each window: its core's start and end, as rows
    mentions: Ints  # for each mention, by window: that window, and its start and end as rows
    order: Ints  # for each mention: its place in the batch

    def chunks(self, budget: int, *, max_padding: float = 0.3) -> Iterator["Windows"]:
        """Runs of windows of similar length, each within `budget` tokens once padded."""
        if len(self.lengths) == 1:
            yield self
            return
        first = row = 0
        while first < len(self.lengths):
            longest = self.lengths[first]
            run = self.lengths[first : first + max(1, budget // longest)]
            # Padding is waste, but so is a call on very little.
            similar = int((run > (1 - max_padding) * longest).sum())
            count = max(similar, min(len(run), budget // 8 // longest))
            rows = slice(row, row + run[:count].sum())
            own = slice(*np.searchsorted(self.mentions[:, 0], [first, first + count]))
            yield Windows(
                self.docs,
                self.tokens[rows],
                self.orths[rows],
                run[:count],
                self.cores[first : first + count] - row,
                self.mentions[own] - np.array([first, row, row]),
                self.order[own],
            )
            first, row = first + count, rows.stop


def find_windows(batch: Mentions, *, everywhere: bool = False) -> Windows:
    """The windows that hold a mention or, with `everywhere`, all of them."""
    attributes = [ORTH, IS_SPACE, SENT_START, LENGTH]
    table: Any = np.concatenate([doc.to_array(attributes).reshape(-1, 4) for doc in batch.docs])
    bounds, keep = batch.bounds(), table[:, 1] == 0
    sentence_starts = _sentence_starts(batch, table)
    if 0 < len(table) <= CORE and len(bounds) and keep.all() and not sentence_starts[1:].any():
        return _one_window(batch, table[:, 0], bounds)

    starts, ends = np.searchsorted(np.flatnonzero(keep), bounds.T)
    if (starts == ends).any():
        # A mention of nothing but whitespace still needs a token.
        keep[bounds[starts == ends, 0]] = True
        starts, ends = np.searchsorted(np.flatnonzero(keep), bounds.T)
    tokens = np.flatnonzero(keep)

    sentence_of = np.cumsum(sentence_starts)[tokens]
    _, openings, sizes = np.unique(sentence_of, return_index=True, return_counts=True)
    parts = -(-sizes // CORE)
    part = ranges(np.zeros_like(parts), parts)
    openings, sizes, parts = (np.repeat(values, parts) for values in (openings, sizes, parts))
    cores = openings[:, None] + sizes[:, None] * (part[:, None] + [0, 1]) // parts[:, None]
    lefts = np.maximum(cores[:, 0] - MARGIN, openings)
    rights = np.minimum(cores[:, 1] + MARGIN, openings + sizes)

    owners, final = np.searchsorted(cores[:, 0], [starts, ends - 1], side="right") - 1
    np.maximum.at(rights, owners, np.minimum(ends + MARGIN, (openings + sizes)[final]))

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
    return Windows(batch.docs, tokens, table[tokens, 0], lengths, cores, mentions[order], order)


def _one_window(batch: Mentions, orths: Ints, bounds: Ints) -> Windows:
    """A lone sentence, which `nlp(text)` often gets, needs none of the cutting."""
    size, mentions = len(orths), np.zeros((len(bounds), 3), dtype=np.int64)
    mentions[:, 1:] = bounds
    lengths, cores = np.array([size]), np.array([[0, size]])
    return Windows(
        batch.docs, np.arange(size), orths, lengths, cores, mentions, np.arange(len(bounds))
    )


def _sentence_starts(batch: Mentions, table: Ints) -> Bools:
    """The docs' own marks and, where there are none, a guess from punctuation and blank lines."""
    orths, is_space, marks, lengths = table.T
    starts = marks == 1
    if not marks.all():
        ends = (orths[:, None] == OTHER_STOPS).any(axis=1)
        ends[1:] |= (orths[1:] == FULL_STOP) & (lengths[:-1] > ABBREVIATION)
        strings = batch.docs[0].vocab.strings
        gaps = np.flatnonzero((is_space == 1) & (lengths > 1))
        ends[gaps] = [strings[orth].count("\n") > 1 for orth in orths[gaps].tolist()]
        starts[1:] |= ends[:-1] & (marks[1:] == 0)
    starts[[start for start in batch.doc_starts if start < len(starts)]] = True
    return starts
