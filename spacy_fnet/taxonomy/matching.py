"""Which of a trained model's types each type of a new taxonomy stands for.

The result has a row for each new type and a column for each source type: the share of that source
type's probability that it gets. What is left of a column fits no new type. The names of parents
play no part. The constants were chosen on MultiCoNER's training set and Few-NERD's dev set.
"""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .entries import TypeEntry
from .tree import TypeTree

# Evidence, beside the 1 of an example: a noun that a source type lists, and words like its own.
NOUN_WEIGHT = 10.0
LIKENESS_WEIGHT = 4.0
# The share of a noun's weight that its other types get, where it is a type's name, as "artist" is.
SECOND_SENSE = 0.3
# The weight of words that point to another top-level type than the type's nouns do.
STRAY_WEIGHT = 0.1
# Likeness is a softmax over the cosines of the words, in which this cosine stands for "none".
SHARPNESS = 20.0
UNRELATED = 0.3
# A source type that nothing speaks for is shared evenly.
FLOOR = 0.01
# A parent gives way to its children.
PARENT_WEIGHT = 0.25

_CLAUSE = re.compile(r" (?:that|who|which|whose|where|listed|used) ")
_LIST = re.compile(r",|;|/| or | and | such as ")
_ARTICLES = re.compile(r"^(?:(?:an?|the|any|other|another) )+")
_PREPOSITION = re.compile(r" (?:of|for|in|on|with) ")
# As tag sets shorten them.
_ABBREVIATIONS = {
    **{"per": "person", "pers": "person", "loc": "location", "fac": "facility", "grp": "group"},
    **{"org": "organization", "corp": "company", "prod": "product", "gov": "government"},
}
_SINGULARS = (("$", ""), ("ies$", "y"), ("s$", ""), ("es$", ""), ("men$", "man"))


def noun_phrases(description: str) -> list[str]:
    """ "a city, town or village that has a mayor" as "a city", "town" and "village"."""
    listed = _LIST.split(_CLAUSE.split(description.lower())[0])
    return [phrase for own in listed if (phrase := own.strip(" ."))]


def without_article(phrase: str) -> str:
    return _ARTICLES.sub("", phrase.lower().strip(" ."))


def named_types(entries: Sequence[TypeEntry], source: Sequence[TypeEntry]) -> Floats:
    """Above 0 where a type's name, or a noun in its description, is a noun for a source type."""
    nouns: dict[str, dict[int, float]] = {}
    for column, own in enumerate(source):
        for noun in own.nouns:
            nouns.setdefault(noun, {})[column] = 1
    for column, own in enumerate(source):
        for phrase in noun_phrases(own.description):
            # In "a building or other structure", the second is too wide to stand for the type.
            if not phrase.startswith("other "):
                nouns.setdefault(without_article(phrase), {column: 1})
    for column, own in enumerate(source):
        if own.name != "other":
            nouns[own.name] = dict.fromkeys(nouns.get(own.name, ()), SECOND_SENSE) | {column: 1}

    named = np.zeros((len(entries), len(source)))
    for row, entry in enumerate(entries):
        for phrase in map(without_article, (entry.name, *noun_phrases(entry.description))):
            words = [_ABBREVIATIONS.get(own, own) for own in _PREPOSITION.split(phrase)[0].split()]
            endings = [phrase, *(" ".join(words[start:]) for start in range(len(words)))]
            forms = (re.sub(*rule, ending) for ending in endings for rule in _SINGULARS)
            if (known := next(filter(nouns.__contains__, forms), None)) is not None:
                for column, weight in nouns[known].items():
                    named[row, column] = max(named[row, column], weight)
    return named


def alike_types(
    entries: Sequence[TypeEntry],
    source: Sequence[TypeEntry],
    embed: Callable[[list[str]], Floats],
    stop_words: Collection[str],
) -> Floats:
    """For each type, a distribution over the source types whose words are like its own."""
    words = [
        [word for word in re.findall(r"\w+", text) if word not in stop_words] or [text]
        for text in (f"{own.name} {own.description}".lower() for own in (*entries, *source))
    ]
    starts = np.cumsum([0, *map(len, words[:-1])])
    vectors = unit_rows(embed([word for own in words for word in own]))
    meanings = unit_rows(np.add.reduceat(vectors, starts))
    odds = np.exp(SHARPNESS * meanings[: len(entries)] @ meanings[len(entries) :].T)
    return odds / (odds.sum(axis=1, keepdims=True) + np.exp(SHARPNESS * UNRELATED))


def unit_rows(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


class Evidence(NamedTuple):
    """Each has a row for each new type, and a column for each source type."""

    named: Floats
    alike: Floats
    # Sums of the model's probabilities: for the type's own words, and for real names of it.
    words: Floats
    mentions: Floats

    def total(self, source: TypeTree) -> Floats:
        """Where a type has a known noun, its other words count mainly within that top level."""
        in_top = self.named @ _same_top(source) > 0
        trust = np.where(in_top | ~self.named.any(axis=1, keepdims=True), 1, STRAY_WEIGHT)
        hints = trust * (LIKENESS_WEIGHT * self.alike + self.words)
        return NOUN_WEIGHT * self.named + hints + self.mentions


def share_out(
    tree: TypeTree, entries: Sequence[TypeEntry], source: TypeTree, found: Evidence
) -> Floats:
    """`found` has a row for each of the `entries`, which are types of `tree`."""
    columns = np.array([tree.index[entry.path] for entry in entries])
    is_counted = tree.frequencies(tree.counts.mentions)[columns] > 0
    is_described = np.array([entry.is_described for entry in entries])
    is_catch_all = np.array([entry.is_catch_all for entry in entries])
    takes_rest = is_catch_all & (tree.depth[columns] == 0)
    below, same_top = _below(source), _same_top(source)
    siblings = (source.parent[:, None] == source.parent) & (source.depth > 1)

    evidence = np.where(takes_rest[:, None], found.mentions, found.total(source))
    evidence *= _usual_tops(evidence @ same_top, tree.family[columns])
    focus = evidence / evidence.sum(axis=1, keepdims=True).clip(min=1e-9)
    # A type whose evidence is scattered, such as "other person", has further kinds not yet seen.
    breadth = np.maximum(1 - (focus**2).sum(axis=1), is_catch_all)[:, None] ** 4
    downward, upward = (evidence * found.named) @ below, focus @ below.T
    nearby, in_top = focus @ siblings, focus @ same_top

    # Which type each source type goes to, if it fits any.
    inferred = 0.02 * (downward + in_top) + 2 * nearby + (14 * upward + 0.04 * in_top) * breadth
    weights = np.where(tree.is_leaf[columns] | is_counted, 1, PARENT_WEIGHT)[:, None]
    claims = evidence + (inferred + FLOOR) * weights

    # Whether it fits any. A type that is described, or has a source type's name, is just that.
    names = {TypeEntry(path).name for path in source.labels}
    nearby[is_described | [entry.name in names for entry in entries]] = 0
    support = evidence + 0.9 * downward + 0.4 * upward + 2 * nearby + 2.5 * in_top**2 * breadth
    fitting = 1 - 1 / ((support**2).sum(axis=0) + 1)
    # Where the taxonomy has most kinds of person, say, it is probably meant to have them all.
    fitting += (1 - fitting) * (fitting @ same_top / same_top.sum(axis=0)) ** 2 / 3
    # Any type that has only an unknown word for a name could be the one that fits.
    is_shown = found.named.any(axis=1) | is_counted | is_described | takes_rest
    fitting = 1 - (1 - fitting) * is_shown.mean() ** 4

    shares = np.zeros((len(tree), len(source)))
    shares[columns] = fitting * claims / claims.sum(axis=0)
    shares[columns[takes_rest]] += (1 - fitting) / max(takes_rest.sum(), 1)
    return shares


def added_claims(source: TypeTree, found: Evidence) -> Floats:
    """For types that join a taxonomy later: how sure it is that each source type fits them."""
    evidence = found.total(source)
    support = (evidence + (evidence * found.named) @ _below(source)) ** 2
    return support / (support.sum(axis=0) + 1)


def _below(tree: TypeTree) -> Floats:
    """1 where the column's type lies under the row's."""
    return tree.sum_descendants(np.eye(len(tree))).T - np.eye(len(tree))


def _same_top(tree: TypeTree) -> Floats:
    tops = (_below(tree) + np.eye(len(tree)))[tree.levels[0]]
    return tops.T @ tops


def _usual_tops(in_top: Floats, families: np.ndarray) -> Floats:
    """Weights that discount a top-level source type which is rare for a type and its siblings."""
    own = in_top / in_top.max(axis=1, keepdims=True).clip(min=1e-9)
    totals = np.zeros((families.max() + 1, own.shape[1]))
    np.add.at(totals, families, own)
    # Top-level types are siblings in name only.
    kin = np.where(families[:, None] == 0, 1, totals[families])
    return own**0.1 * (kin / kin.max(axis=1, keepdims=True).clip(min=1e-9)) ** 0.5
