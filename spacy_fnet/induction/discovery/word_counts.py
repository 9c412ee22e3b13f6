"""The first pass over a corpus: counts from which its type nouns are chosen."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields

from ..parsing.grammar import Grammar
from ..parsing.names import PERSON, find_names, modifiers_of
from ..parsing.parse import Parse

Words = tuple[str, ...]
LONGEST_COMPOUND = 3
FUNCTION_WORDS = frozenset({"DET", "PRON", "ADP"})


@dataclass
class WordCounts:
    """Words are in lower case, and keep their inflection."""

    documents: int = 0
    tokens: int = 0
    words: Counter[str] = field(default_factory=Counter)
    # Common nouns, as (word, lemma).
    nouns: Counter[tuple[str, str]] = field(default_factory=Counter)
    after_number: Counter[str] = field(default_factory=Counter)
    # With an article, a possessive or a preposition attached.
    in_phrase: Counter[str] = field(default_factory=Counter)
    # (word, whether the pronoun after it is "who" rather than "which").
    pronouns: Counter[tuple[str, bool]] = field(default_factory=Counter)
    compounds: Counter[Words] = field(default_factory=Counter)
    # (the noun with the words before it, the name that it describes, the name's coarse type).
    descriptions: Counter[tuple[Words, str, str]] = field(default_factory=Counter)
    # (the two words before a person's name whatever their tags, the name).
    before_people: Counter[tuple[Words, str]] = field(default_factory=Counter)

    def __iadd__(self, other: "WordCounts") -> "WordCounts":
        self.documents += other.documents
        self.tokens += other.tokens
        for counter in fields(self)[2:]:
            getattr(self, counter.name).update(getattr(other, counter.name))
        return self


def count_words(parses: Iterable[Parse], grammar: Grammar) -> WordCounts:
    counts = WordCounts()
    for parse in parses:
        counts.documents += 1
        counts.tokens += len(parse)
        counts.words.update(parse.lowers)
        _count_nouns(parse, grammar, counts)
        _count_descriptions(parse, grammar, counts)
    return counts


def _count_nouns(parse: Parse, grammar: Grammar, counts: WordCounts) -> None:
    lowers, pos = parse.lowers, parse.pos
    nouns = [token for token, tag in enumerate(pos) if tag == "NOUN"]
    counts.nouns.update((lowers[token], parse.lemmas[token]) for token in nouns)
    counts.after_number.update(
        lowers[token] for token in nouns if token and pos[token - 1] == "NUM"
    )
    heads = {parse.heads[token] for token, tag in enumerate(pos) if tag in FUNCTION_WORDS}
    counts.in_phrase.update(lowers[token] for token in heads.intersection(nouns))
    for token in nouns:
        words = _with_compound(parse, token, grammar)
        for size in range(2, len(words) + 1):
            counts.compounds[words[-size:]] += 1
        following = lowers[token + 1 : token + 3]
        pronoun = following[-1] if following[:1] == [","] else "".join(following[:1])
        if pronoun in grammar.personal or pronoun in grammar.impersonal:
            counts.pronouns[lowers[token], pronoun in grammar.personal] += 1


def _count_descriptions(parse: Parse, grammar: Grammar, counts: WordCounts) -> None:
    names = list(find_names(parse, grammar))
    in_name = {token for name in names for token in range(name.start, name.end)}
    for name in names:
        key = " ".join(parse.lowers[name.start : name.end])
        for token in modifiers_of(parse, name, grammar):
            is_title = (
                name.coarse == PERSON and token not in in_name and parse.words[token].istitle()
            )
            if parse.pos[token] == "NOUN" or (parse.pos[token] == "PROPN" and is_title):
                counts.descriptions[_with_compound(parse, token, grammar), key, name.coarse] += 1
        if name.coarse == PERSON and name.start > 1:
            counts.before_people[tuple(parse.lowers[name.start - 2 : name.start]), key] += 1


def _with_compound(parse: Parse, noun: int, grammar: Grammar) -> Words:
    start = noun
    while (
        start > max(0, noun - LONGEST_COMPOUND + 1)
        and parse.deps[start - 1] in grammar.compound
        and parse.lowers[start - 1].isalpha()
        and parse.lowers[start - 1] not in grammar.stop_words
        # "older" and "largest" compare; they make no new type.
        and (parse.pos[start - 1] != "ADJ" or parse.lemmas[start - 1] == parse.lowers[start - 1])
    ):
        start -= 1
    return tuple(parse.lowers[start : noun + 1])
