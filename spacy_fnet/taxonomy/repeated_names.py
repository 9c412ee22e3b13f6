"""Letting the mentions of one name in a document inform each other.

A mention's probabilities become a weighted mean of its own and the other mentions'. Each of those
weighs by the chance that the two have the same type, so an unsure "Klobuchar" follows "Amy
Klobuchar", while a clear city stays apart from "George Washington". A mean is never more confident
than its parts, so repeating a name does not inflate its score.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.tokens import Span

from .arrays import Floats
from .tree import TypeTree

Name = tuple[str, ...]

# spaCy's NER takes these into a span, and most typed corpora do not. They are read as context.
LEADING = ("the", "The", "THE", '"', "“", "'", "‘")
TRAILING = ("'s", "’s", "'S", "’S", '"', "”", "'", "’")

# Total weights, beside the mention's own 1, of the same name and of fuller forms of it.
SAME_WEIGHT = 2.0
FULLER_WEIGHT = 15.0
# An unknown surname that "said" something looks like a company, so a full name counts for more.
SURNAME_WEIGHT = 8.0
PERSON = "/person"
# Keeps the work linear in a long document that repeats a name.
MAX_REPEATS = 8
# Bounds the memory, since each link takes a row of probabilities.
LINKS_AT_ONCE = 4096


def name_of(span: Span) -> Name:
    """The words that are read as the name."""
    doc = span.doc
    words = [word for i in range(span.start, span.end) if (word := doc[i].orth_.strip())] or [" "]
    start = words[0] in LEADING and len(words) > 1
    end = len(words) - (words[-1] in TRAILING and len(words) - start > 1)
    return tuple(words[start:end])


def bare_name(span: Span) -> Span:
    start = len(span) > 1 and span[0].text in LEADING
    return span[int(start) : len(span) - (len(span) - start > 1 and span[-1].text in TRAILING)]


def linked_rows(names: list[Name], row: int) -> list[int]:
    """The mentions that inform one of a doc's mentions."""
    return [other for own, other, *_ in _links(names, 0) if own == row]


def share_among_repeats(
    tree: TypeTree,
    probabilities: Floats,
    documents: Iterable[list[Name]],
    *,
    open_stops: bool = True,
) -> Floats:
    """`documents` holds the words of each row of `probabilities`, document by document.

    With `open_stops`, a bare /person agrees with a /person/politician, and so follows it.
    """
    links: list[tuple[int, int, float, bool]] = []
    first_row = 0
    for names in documents:
        if len(names) > 1:
            links.extend(_links(names, first_row))
        first_row += len(names)
    if not links:
        return probabilities

    ends, tops = tree.end_probabilities(probabilities), probabilities[:, tree.levels[0]]
    agreeing = probabilities if open_stops else ends
    totals = np.einsum("ij,ij->i", ends, ends)
    shared = totals[:, None] * probabilities
    for start in range(0, len(links), LINKS_AT_ONCE):
        some = zip(*links[start : start + LINKS_AT_ONCE], strict=True)
        rows, others, weights, is_fuller = map(np.array, some)
        agreement = np.einsum("ij,ij->i", ends[rows], agreeing[others])
        if open_stops:
            agreement *= _deference(tree, ends[rows], ends[others], tops[rows] * tops[others])
        if open_stops and PERSON in tree.index:
            people = probabilities[:, tree.index[PERSON]]
            agreement += SURNAME_WEIGHT * is_fuller * people[rows] * people[others] ** 4
        weights = weights * agreement
        linked, starts = np.unique(rows, return_index=True)
        shared[linked] += np.add.reduceat(weights[:, None] * probabilities[others], starts)
        totals[linked] += np.add.reduceat(weights, starts)
    return shared / totals[:, None]


def _deference(tree: TypeTree, own: Floats, other: Floats, same_tops: Floats) -> Floats:
    """Within one top-level type, a mention that is sure of a leaf heeds a less sure one little."""
    doubt = 1.01 - np.einsum("ij,ij,j->i", own, own, tree.is_leaf)
    ratio = np.minimum(1, doubt / (1.01 - np.einsum("ij,ij->i", other, other)))
    return 1 - same_tops.sum(axis=1) * (1 - ratio)


def _links(names: list[Name], first_row: int) -> Iterator[tuple[int, int, float, bool]]:
    keys = [" ".join(name).lower() for name in names]
    same: dict[str, list[int]] = {key: [] for key in keys}
    fuller: dict[str, list[int]] = {}
    for row, (name, key) in enumerate(zip(names, keys, strict=True), start=first_row):
        same[key].append(row)
        if len(name) > 1:
            for form in _short_forms(name) & same.keys():
                fuller.setdefault(form, []).append(row)
    for row, key in enumerate(keys, start=first_row):
        if len(same[key]) > 1:
            others = [other for other in same[key][:MAX_REPEATS] if other != row]
            weight = min(1.0, SAME_WEIGHT / len(others))
            yield from ((row, other, weight, False) for other in others)
        if key in fuller:
            others = fuller[key][:MAX_REPEATS]
            yield from ((row, other, FULLER_WEIGHT / len(others), True) for other in others)


def _short_forms(name: Name) -> set[str]:
    forms = {name[0].lower(), name[-1].lower()}
    if len(name) > 2:
        initials = "".join([word[0] for word in name if word[0].isupper()])
        forms.update((" ".join(name[:-1]).lower(), " ".join(name[1:]).lower(), initials.lower()))
    return forms
