"""Finding a document's names, the nouns that describe them, and the full form of each name."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .grammar import Grammar
from .parse import Parse

PERSON, PLACE, UNLABELLED = "person", "location", "entity"
EDGE_POS = frozenset({"DET", "PART", "PUNCT", "SPACE", "ADP", "CCONJ"})


class NameMention(NamedTuple):
    start: int
    end: int
    root: int
    coarse: str
    span: tuple[int, int]  # as the recogniser marked it, with any article, title or possessive


def name_spans(parse: Parse) -> list[tuple[int, int, str]]:
    """The recogniser's entities or, where there is none, runs of proper nouns as in the paper."""
    if parse.has_recogniser:
        return parse.ents
    runs = (list(run) for _, run in groupby(range(len(parse)), parse.pos.__getitem__))
    return [(run[0], run[-1] + 1, "") for run in runs if parse.pos[run[0]] == "PROPN"]


def find_names(parse: Parse, grammar: Grammar) -> Iterator[NameMention]:
    for first, last, label in name_spans(parse):
        if label in grammar.skip_labels:
            continue
        start, end = first, last
        while start < end and (
            parse.pos[start] in EDGE_POS or parse.lowers[start].rstrip(".") in grammar.honorifics
        ):
            start += 1
        while start < end and parse.pos[end - 1] in EDGE_POS:
            end -= 1
        if start < end:
            yield NameMention(
                start, end, parse.root(start, end), grammar.coarse(label), (first, last)
            )


def modifiers_of(parse: Parse, name: NameMention, grammar: Grammar) -> list[int]:
    """The tokens that may describe the name, by the grammar's patterns."""
    found: list[int] = []
    for path in grammar.possible_paths(parse, grammar.modifiers, name.root):
        tokens = grammar.follow(parse, path, name.root, name.span[0])
        if path[0].move == "previous":
            tokens = [token for token in tokens if _is_title(parse, token, name, grammar)]
        elif tokens:
            # In "Lee, the coach, and two players" the plural is a list item, not a description.
            tokens += [
                token
                for token in grammar.with_conjuncts(parse, tokens.copy())
                if _is_singular(parse, token) and parse.pos[token] == "NOUN"
            ]
        # Parsers take "football" for the head of "an American football linebacker".
        found += [i for i in tokens if i + 1 == name.start or parse.pos[i + 1 : i + 2] != ["NOUN"]]
    return [token for token in dict.fromkeys(found) if not name.start <= token < name.end]


def _is_singular(parse: Parse, token: int) -> bool:
    return parse.lemmas[token] == parse.lowers[token]


def _is_title(parse: Parse, token: int, name: NameMention, grammar: Grammar) -> bool:
    """Whether the word before a name is in its phrase, unlike "game" in "after the game Lee"."""
    if name.start > name.span[0] and parse.pos[name.span[0]] == "DET":
        return False
    if name.start <= parse.heads[token] < name.end:
        return parse.pos[token] != "PROPN" or name.coarse == PERSON
    return parse.heads[name.root] == token


def full_names(names: list[tuple[tuple[str, ...], str]]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """The name that each short form in a document stands for, where only one fits.

    People go by the end of their name ("Baker"), others by its start ("Chrysler" for "Chrysler
    Corp"). Places are never short forms: "Japan" is not short for "Japan Airlines".
    """
    places = {words for words, coarse in names if coarse == PLACE}
    longer: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for words, coarse in set(names):
        for size in range(1, min(len(words), 5)):
            if coarse == PERSON:
                longer[words[-size:]].add(words)
            elif coarse != PLACE and words[:size] not in places:
                longer[words[:size]].add(words)
    resolved = {}
    for words in {words for words, _ in names} & longer.keys():
        options = {option for option in longer[words] if option not in longer}
        if len({(option[0], option[-1]) for option in options}) == 1:
            resolved[words] = max(options, key=lambda option: (len(option), option))
    return resolved
