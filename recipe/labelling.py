"""Soft labels for real text: the teacher's opinion, times the source's label and the memory's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from spacy_fnet.taxonomy.arrays import Floats

from .evidence import Memory, likelihood_ratios, prominences
from .marked import trim
from .passages import MarkedName, Passage
from .taxonomy import PATH, TREE, under
from .teacher import read_types
from .texts import label_weights

# Chosen on the dev sets. The teacher is overconfident, and knows some of what the memory does.
TEACHER_POWER = 0.8
MEMORY_STRENGTH = 6.0
MEMORY_GROWTH = 1.8
# Where a recogniser or people have marked the names, the teacher adds only what they never mark.
_ADDED = TREE.mask([under("other", "product", "art", "event")])[0]
_TEACHER_ADDS_ALL = ("fewnerd_extra", "dialogue", "core", "recent", "tail", "simple")
_GPE, _CITY, _OTHER = (TREE.index[PATH[name]] for name in ("GPE", "city", "other"))


@dataclass
class Sample:
    """A text as its parts, of which every second one is a name, with a row of `types` for each."""

    source: str
    parts: list[str]
    types: Floats
    # What the text alone says of each name, and how prominent the memory finds it.
    context: Floats
    prominences: list[int]

    @classmethod
    def of(cls, passage: Passage, types: Floats, context: Floats, known: list[int]) -> "Sample":
        edges = [0, *(edge for own in passage.mentions for edge in (own.start, own.end)), None]
        parts = [passage.text[start:end] for start, end in pairwise(edges)]
        return cls(passage.source, parts, types, context, known)


def label_passages(
    passages: list[Passage], taught: list[list], memory: Memory, subjects: dict[str, str]
) -> Iterator[Sample]:
    """`taught` has the teacher's labels for each passage."""
    merged = [_merge(*pair, subjects) for pair in zip(passages, taught, strict=True)]
    passages = [passage for passage, _ in merged]
    context = read_types([row for _, rows in merged for row in rows]) ** TEACHER_POWER
    context *= label_weights(passages)
    entries = memory.entries(name for passage in passages for name in passage.names())
    types = _normalised(context * likelihood_ratios(entries, MEMORY_STRENGTH, MEMORY_GROWTH))
    context, known, start = _normalised(context), prominences(entries).tolist(), 0
    for passage in passages:
        rows = slice(start, start := start + len(passage.mentions))
        yield Sample.of(passage, types[rows], context[rows], known[rows])


def _normalised(weights: Floats) -> Floats:
    """A bare /location/GPE or /other is too vague to be an answer. Most unknown GPEs are towns."""
    weights[:, _CITY] += weights[:, _GPE]
    weights[:, _GPE] = 0
    weights[:, _OTHER] *= 0.1
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _merge(passage: Passage, taught: list, subjects: dict[str, str]) -> tuple[Passage, list[str]]:
    """The passage with the names that it keeps, in order, and the teacher's types for each."""
    given, titled = [], []
    for mention, (_, _, certainty, types) in zip(passage.mentions, taught, strict=False):
        if mention.label:
            given.append((mention, types))
        elif certainty > 0.5:
            # A title's words are a name only where the teacher finds no other span round them.
            if mention.title in subjects:
                mention = replace(mention, types=(subjects[mention.title],), label="subject")
            titled.append((mention, types))
    found = [
        (MarkedName(*trim(passage.text, start, end)), types)
        for start, end, certainty, types in taught[len(passage.mentions) :]
        if not passage.complete
        and "@" not in passage.text[max(start - 1, 0) : end]
        and (
            passage.source in _TEACHER_ADDS_ALL
            or (certainty > 0.8 and _ADDED[read_types([types]).argmax()])
        )
    ]
    kept: list[tuple[MarkedName, str]] = []
    for mention, types in given + found + titled:
        # The recogniser's tokens run on in "U.S.-led".
        name = re.sub(r"(?<=[A-Z]\.)-[a-z]+$", "", passage.text[mention.start : mention.end])
        mention = replace(mention, end=mention.start + len(name))
        is_free = all(own.end <= mention.start or mention.end <= own.start for own, _ in kept)
        if is_free and re.search(r"\w", name):
            kept.append((mention, types))
    kept.sort(key=lambda pair: pair[0].start)
    return replace(passage, mentions=[own for own, _ in kept]), [types for _, types in kept]
