"""Which of a trained model's types each type of a new taxonomy stands for.

The result has a row for each new type and a column for each source type: the share of that source
type's probability that it gets. What is left of a column fits no new type. The names of parents
play no part. The constants were chosen on MultiCoNER's training set and Few-NERD's dev set.
"""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from .arrays import Floats
from .entries import TypeEntry
from .tree import TypeTree

# Evidence, beside the 1 of an example: a noun that a source type lists, and words like its own.
NOUN_WEIGHT = 10.0
LIKENESS_WEIGHT = 8.0
# Likeness is a softmax over the cosines of the words, in which this cosine stands for "none".
SHARPNESS = 20.0
UNRELATED = 0.3
# With this much evidence, a source type is as likely to fit some new type as not.
HALF_FITTING = 1.4
# A source type that nothing speaks for is shared evenly.
FLOOR = 0.03
# A parent is the answer only where none of its children has a claim.
PARENT_WEIGHT = 0.15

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
    """1 where a type's name, or a noun in its description, is a noun for a source type."""
    nouns = {noun: column for column, own in enumerate(source) for noun in own.nouns}
    for column, own in enumerate(source):
        for phrase in noun_phrases(own.description):
            # In "a building or other structure", the second is too wide to stand for the type.
            if not phrase.startswith("other "):
                nouns.setdefault(without_article(phrase), column)
    nouns |= {own.name: column for column, own in enumerate(source) if own.name != "other"}

    named = np.zeros((len(entries), len(source)))
    for row, entry in enumerate(entries):
        for phrase in map(without_article, (entry.name, *noun_phrases(entry.description))):
            words = [_ABBREVIATIONS.get(own, own) for own in _PREPOSITION.split(phrase)[0].split()]
            endings = [phrase, *(" ".join(words[start:]) for start in range(len(words)))]
            forms = (re.sub(*rule, ending) for ending in endings for rule in _SINGULARS)
            if (known := next(filter(nouns.__contains__, forms), None)) is not None:
                named[row, nouns[known]] = 1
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


def share_out(
    tree: TypeTree, entries: Sequence[TypeEntry], source: TypeTree, evidence: Floats, named: Floats
) -> Floats:
    """`evidence` and `named` have a row for each of the `entries`, which are types of `tree`."""
    columns = np.array([tree.index[entry.path] for entry in entries])
    is_catch_all = np.array([entry.is_catch_all for entry in entries])
    below = _below(source)
    tops = (below + np.eye(len(source)))[source.levels[0]]
    siblings = (source.parent[:, None] == source.parent) & (source.depth > 1)

    evidence = evidence * (_usual_tops(evidence @ tops.T, tree.family[columns]) @ tops)
    focus = evidence / evidence.sum(axis=1, keepdims=True).clip(min=1e-9)
    # A type whose evidence is scattered, such as "other person", has further kinds not yet seen.
    breadth = np.maximum(1 - (focus**2).sum(axis=1), is_catch_all)[:, None] ** 4
    downward, upward = (evidence * named) @ below, evidence @ below.T
    nearby, same_top = focus @ siblings, focus @ tops.T @ tops

    claims = evidence + 0.06 * downward + 2 * nearby + (2 * upward + 0.2 * same_top) * breadth
    claims = (claims + FLOOR) * np.where(
        (tree.is_leaf | _is_counted(tree))[columns], 1, PARENT_WEIGHT
    )[:, None]
    support = evidence + 0.9 * downward + 0.2 * upward + 2 * nearby + 4.5 * same_top**2 * breadth
    fitting = 1 - HALF_FITTING**2 / ((support**2).sum(axis=0) + HALF_FITTING**2)
    # Where the taxonomy has most kinds of person, say, it is probably meant to have them all.
    fitting += (1 - fitting) * (fitting @ tops.T / tops.sum(axis=1) @ tops) ** 2 / 3
    # Any type that has only an unknown word for a name could be the one that fits.
    is_shown = named.any(axis=1) | _is_counted(tree)[columns] | [e.is_described for e in entries]
    fitting = 1 - (1 - fitting) * is_shown.mean() ** 4

    shares = np.zeros((len(tree), len(source)))
    shares[columns] = fitting * claims / claims.sum(axis=0)
    takes_rest = columns[is_catch_all & (tree.depth[columns] == 0)]
    shares[takes_rest] += (1 - fitting) / max(len(takes_rest), 1)
    return shares


def added_claims(source: TypeTree, evidence: Floats, named: Floats) -> Floats:
    """For types that join a taxonomy later: how sure it is that each source type fits them."""
    support = (evidence + 0.9 * (evidence * named) @ _below(source)) ** 2
    return support / (support.sum(axis=0) + HALF_FITTING**2)


def _below(tree: TypeTree) -> Floats:
    """1 where the column's type lies under the row's."""
    return tree.sum_descendants(np.eye(len(tree))).T - np.eye(len(tree))


def _usual_tops(by_top: Floats, families: np.ndarray) -> Floats:
    """Weights that discount a top-level source type which is rare for a type and its siblings."""
    own = by_top / by_top.sum(axis=1, keepdims=True).clip(min=1e-9)
    totals = np.zeros((families.max() + 1, own.shape[1]))
    np.add.at(totals, families, own)
    # Top-level types are siblings in name only.
    kin = np.where(families[:, None] == 0, 1, totals[families])
    own, kin = (rows / rows.max(axis=1, keepdims=True).clip(min=1e-9) for rows in (own, kin))
    return own**0.25 * kin**0.5


def _is_counted(tree: TypeTree) -> np.ndarray:
    return tree.frequencies(tree.counts.mentions) > 0
