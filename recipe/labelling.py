"""Soft labels for real text: the teacher's opinion, times the source's label and the memory's."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from spacy_fnet.taxonomy.arrays import Floats, Ints

from .evidence import SUPPORT, Memory, likelihood_ratios, prominences
from .marked import NER_TYPES, fewnerd_passages, trim
from .passages import MarkedName, Passage
from .taxonomy import BELOW, PATH, TREE, under
from .teacher import read_types
from .texts import label_weights

# Chosen on the dev sets. The teacher is overconfident, and knows some of what the memory does.
TEACHER_POWER = 0.8
MEMORY_STRENGTH = 4.0
MEMORY_GROWTH = 1.8
MEMORY_SHARPENING = 0.13
LEAST_TRUST = 0.45
# Where the teacher stops above a leaf it has seen no evidence, so the memory may go further down.
OPEN_WEIGHT = 1.2
_BELOW = BELOW & ~np.eye(len(TREE), dtype=bool)
_SHARES_BELOW = (_BELOW / np.maximum(_BELOW.sum(axis=1, keepdims=True), 1)).astype(np.float32)
# Names of one type that regularly stand for another, as "Spain" does for its team.
_SUPPORT = SUPPORT.copy()
for _listed, _meant in (
    *((kind, "sportsteam") for kind in ("country", "state", "city", "university")),
    ("nationality", "language"),
    ("language", "nationality"),
):
    _SUPPORT[TREE.index[PATH[_listed]], TREE.index[PATH[_meant]]] = 0.6
# Where a recogniser or people have marked the names, the teacher adds only what they never mark.
_ADDED = TREE.mask([under("other", "product", "art", "event")])[0]
# The teacher overrates these: Few-NERD stops at them often, or covers them by two of its types.
OVERRATED = {
    "international": 0.12,
    "journalist": 0.35,
    "exchange": 0.4,
    "region": 0.6,
    "other": 0.1,
    "person": 0.5,
    "company": 0.7,
}
_PRIOR = np.array([OVERRATED.get(path.rpartition("/")[2], 1) for path in TREE.labels], np.float32)
_KEEPS_ARTICLE = TREE.mask([under("media", "band", "art")])[0]
_TEACHER_ADDS_ALL = ("fewnerd_extra", "dialogue", "core", "recent", "tail", "simple")
_GPE, _CITY = TREE.index[PATH["GPE"]], TREE.index[PATH["city"]]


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
    passages: list[Passage],
    taught: list[list],
    memory: Memory,
    subjects: dict[str, str],
    trust: dict[str, float],
) -> Iterator[Sample]:
    """`taught` has the teacher's labels for each passage, and `trust` is from `label_trust`."""
    merged = [_merge(*pair, memory, subjects) for pair in zip(passages, taught, strict=True)]
    passages = [passage for passage, _ in merged]
    context = read_types([row for _, rows in merged for row in rows]) ** TEACHER_POWER * _PRIOR
    weights = label_weights(passages)
    entries = memory.entries(name for passage in passages for name in passage.names())
    shares = np.array(
        [
            trust.get(mention.label, 1) if passage.source == "fewnerd_extra" else 1
            for passage in passages
            for mention in passage.mentions
        ],
        dtype=np.float32,
    )[:, None]
    types, context = (
        shares * _normalised(opinion * weights) + (1 - shares) * _normalised(opinion.copy())
        for opinion in (with_memory(context, entries), context)
    )
    known, start = prominences(entries).tolist(), 0
    for passage in passages:
        rows = slice(start, start := start + len(passage.mentions))
        yield Sample.of(passage, types[rows], context[rows], known[rows])


def label_trust(data: Path) -> dict[str, float]:
    """For each label in Few-NERD's `extra`: how much of the soft label is made to agree with it.

    Its sentences were picked for their rare types. Taken as they are, they teach that an unknown
    person is an actor or a scholar far more often than is so.
    """
    train, extra = (
        Counter(own.label for passage in fewnerd_passages(data, part) for own in passage.mentions)
        for part in ("train", "extra")
    )
    usual = extra.total() / train.total()
    return {
        label: min(1, max(LEAST_TRUST, usual * train[label] / count))
        for label, count in extra.items()
    }


def with_memory(context: Floats, entries: Ints) -> Floats:
    ratios = likelihood_ratios(entries, MEMORY_STRENGTH, MEMORY_GROWTH, MEMORY_SHARPENING, _SUPPORT)
    return context * ratios + OPEN_WEIGHT * (context @ _SHARES_BELOW) * (ratios - 1)


def _normalised(weights: Floats) -> Floats:
    """A bare /location/GPE is too vague to be an answer, and most unknown ones are towns."""
    weights[:, _CITY] += weights[:, _GPE]
    weights[:, _GPE] = 0
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _merge(
    passage: Passage, taught: list, memory: Memory, subjects: dict[str, str]
) -> tuple[Passage, list[str]]:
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
            or (certainty > 0.93 and passage.source != "tweets_broad")
        )
    ]
    # The recogniser splits some names that the teacher and the memory know whole: "France 24".
    whole = [
        (mention, types)
        for mention, types in found
        if any(own.label in NER_TYPES and _holds(mention, own) for own, _ in given)
        and memory.best(passage.text[mention.start : mention.end])[1] > 2
    ]
    kept: list[tuple[MarkedName, str]] = []
    for mention, types in whole + given + found + titled:
        # The recogniser's tokens run on in "U.S.-led".
        name = re.sub(r"(?<=[A-Z]\.)-[a-z]+$", "", passage.text[mention.start : mention.end])
        mention = replace(mention, end=mention.start + len(name))
        article = re.match("(The|An?) (?=[A-Z].[^ ])", name)
        if (
            article
            and mention.label in NER_TYPES
            and not _KEEPS_ARTICLE[read_types([types]).argmax()]
        ):
            mention = replace(mention, start=mention.start + article.end())
        is_free = all(own.end <= mention.start or mention.end <= own.start for own, _ in kept)
        if is_free and re.search(r"\w", name):
            kept.append((mention, types))
    kept.sort(key=lambda pair: pair[0].start)
    return replace(passage, mentions=[own for own, _ in kept]), [types for _, types in kept]


def _holds(outer: MarkedName, inner: MarkedName) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end
