"""A domain's type nouns, and a document's analysis with them: its nouns, entities and triples."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .grammar import Grammar
from .names import PERSON, UNLABELLED, NameMention, find_names, full_names, modifiers_of
from .parse import Parse

NOMINAL = frozenset({"NOUN", "PROPN"})
# For each name's key, how often each type describes it, the commonest type first.
TypeDictionary = dict[str, dict[int, int]]


class TypeNoun(NamedTuple):
    start: int
    end: int
    type: int


@dataclass
class TypeVocabulary:
    types: list[str]  # the best attested first
    forms: dict[str, int]  # such as "vice presidents"
    coarse: list[str]  # the parent of each type, such as "person"

    @cached_property
    def paths(self) -> list[str]:
        """Each type under its parent, such as /person/vice_president."""
        pairs = zip(self.coarse, self.types, strict=True)
        return [f"/{coarse}/{name.replace(' ', '_')}" for coarse, name in pairs]

    @cached_property
    def _by_last_word(self) -> dict[str, list[tuple[list[str], int]]]:
        index: dict[str, list[tuple[list[str], int]]] = {}
        for form in sorted(self.forms, key=len, reverse=True):
            words = form.split()
            index.setdefault(words[-1], []).append((words, self.forms[form]))
        return index

    def find(self, parse: Parse) -> dict[int, TypeNoun]:
        """The type nouns by their last token. The longest match wins."""
        nouns: dict[int, TypeNoun] = {}
        index = self._by_last_word
        for last in [token for token, word in enumerate(parse.lowers) if word in index]:
            for words, type_ in index[parse.lowers[last]]:
                start = last + 1 - len(words)
                # A compound counts whatever its tags: taggers read "running back" as a verb.
                nominal = len(words) > 1 or parse.pos[last] in NOMINAL or not parse.pos[last]
                if nominal and parse.lowers[max(start, 0) : last + 1] == words:
                    for token in range(start, last):
                        nouns.pop(token, None)
                    nouns[last] = TypeNoun(start, last + 1, type_)
                    break
        return nouns

    def is_singular(self, parse: Parse, noun: TypeNoun) -> bool:
        return self.types[noun.type].endswith(parse.lowers[noun.end - 1])


@dataclass(eq=False)
class DocEntity:
    """All of a document's mentions of one name, the short forms included."""

    key: str
    mentions: list[NameMention] = field(default_factory=list)
    # The nouns that describe it, each with the root of the mention that it describes.
    modifiers: dict[TypeNoun, int] = field(default_factory=dict)

    @cached_property
    def coarse(self) -> str:
        # Longer mentions count for more: a recogniser often mislabels a bare surname.
        votes: Counter[str] = Counter()
        for name in self.mentions:
            votes[name.coarse] += (name.end - name.start) ** 2
        return votes.most_common(1)[0][0]


class VerbArgument(NamedTuple):
    text: str  # a name's key, a type, or another common noun's lemma
    is_name: bool


class TripleTokens(NamedTuple):
    subject: int
    verb: int
    object: int


class DocAnalysis:
    """`nouns` and `entity_at` are keyed by token: a noun's last, and each of a name's."""

    def __init__(self, parse: Parse, grammar: Grammar, vocabulary: TypeVocabulary) -> None:
        self.parse, self.grammar, self.vocabulary = parse, grammar, vocabulary
        nouns = vocabulary.find(parse)
        names = [self._without_title(name, nouns) for name in find_names(parse, grammar)]
        self.names = [name for name in names if name.start < name.end]
        self.entities = self._group_names()
        self.entity_at = {
            token: entity
            for entity in self.entities
            for name in entity.mentions
            for token in range(name.start, name.end)
        }
        self.nouns = {root: noun for root, noun in nouns.items() if root not in self.entity_at}
        self._find_modifiers()

    def _without_title(self, name: NameMention, nouns: dict[int, TypeNoun]) -> NameMention:
        """Trim "Judge Selya" to "Selya". A name that is only a type noun becomes empty."""
        last = nouns.get(name.end - 1)
        if last and last.start <= name.start:
            return name._replace(start=name.end)
        for token in range(name.end - 2, name.start - 1, -1):
            title = nouns.get(token)
            if not title or self.vocabulary.coarse[title.type] != PERSON:
                continue
            # "Duke" may be a type, but it is not a title in "Duke Energy Corp".
            short = title.start <= name.start and token == name.end - 2 and not last
            if name.coarse in (PERSON, UNLABELLED) or short:
                start, root = token + 1, self.parse.root(token + 1, name.end)
                return name._replace(start=start, root=root, coarse=PERSON)
        return name

    def _group_names(self) -> list[DocEntity]:
        words = [name_words(self.parse, name) for name in self.names]
        labelled = [(key, name.coarse) for key, name in zip(words, self.names, strict=True)]
        full = full_names(labelled)
        entities: dict[str, DocEntity] = {}
        for short, name in zip(words, self.names, strict=True):
            key = " ".join(full.get(short, short))
            entities.setdefault(key, DocEntity(key)).mentions.append(name)
        return list(entities.values())

    def _find_modifiers(self) -> None:
        parse = self.parse
        for name in self.names:
            tokens = modifiers_of(parse, name, self.grammar)
            # Parsers mislabel titles such as "running back", so accept one by its position.
            title = self.nouns.get(name.start - 1)
            if title and (name.start > name.span[0] or title.end - title.start > 1):
                tokens.append(name.start - 1)
            for noun in filter(None, map(self.nouns.get, tokens)):
                roots = [name.root]
                if not self.vocabulary.is_singular(parse, noun):  # "defendants Lee and Cruz"
                    roots = self.grammar.with_conjuncts(parse, roots)
                for root in roots:
                    if root in self.entity_at:
                        self.entity_at[root].modifiers.setdefault(noun, name.root)

    def argument(self, token: int) -> VerbArgument | None:
        if entity := self.entity_at.get(token):
            return VerbArgument(entity.key, True)
        if noun := self.nouns.get(token):
            return VerbArgument(self.vocabulary.types[noun.type], False)
        if self.parse.pos[token] == "NOUN" and self.parse.lemmas[token].isalpha():
            return VerbArgument(self.parse.lemmas[token], False)
        return None

    @cached_property
    def clauses(self) -> list[tuple[list[int], int, list[int]]]:
        """The subjects and objects of each full verb, in the active voice."""
        parse, grammar = self.parse, self.grammar
        return [
            (
                grammar.first_match(parse, grammar.subject, verb),
                verb,
                grammar.first_match(parse, grammar.object, verb),
            )
            for verb, pos in enumerate(parse.pos)
            if pos == "VERB"
        ]

    @cached_property
    def triples(self) -> dict[TripleTokens, tuple[VerbArgument, str, VerbArgument]]:
        found = {}
        for subjects, verb, objects in self.clauses:
            for subject in subjects if objects else ():
                for target in objects:
                    first, second = self.argument(subject), self.argument(target)
                    if first and second and subject != target:
                        found[TripleTokens(subject, verb, target)] = (
                            first,
                            self.parse.lemmas[verb],
                            second,
                        )
        return found


def name_words(parse: Parse, name: NameMention) -> tuple[str, ...]:
    """A name without its letter case, spacing and full stops."""
    words = (word.strip().rstrip(".") for word in parse.lowers[name.start : name.end])
    return tuple(filter(None, words))
