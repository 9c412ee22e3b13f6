"""One document, read with the type nouns known: its entities, nouns and triples."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .grammar import Grammar
from .names import PERSON, UNLABELLED, Name, find_names, full_names, modifiers_of
from .parse import Parse
from .vocabulary import Noun, Vocabulary


@dataclass(eq=False)
class Entity:
    """All of a document's mentions of one name, the short forms included."""

    key: str
    mentions: list[Name] = field(default_factory=list)
    # The nouns that describe it, each with the root of the mention that it describes.
    modifiers: dict[Noun, int] = field(default_factory=dict)

    @cached_property
    def coarse(self) -> str:
        # A recogniser mistakes a bare surname more often than a full name.
        votes: Counter[str] = Counter()
        for name in self.mentions:
            votes[name.coarse] += (name.end - name.start) ** 2
        return votes.most_common(1)[0][0]


class Argument(NamedTuple):
    text: str  # a name's key, a type, or another common noun's lemma
    is_name: bool


class Triple(NamedTuple):
    subject: int
    verb: int
    object: int


class Reading:
    def __init__(self, parse: Parse, grammar: Grammar, vocabulary: Vocabulary) -> None:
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

    def _without_title(self, name: Name, nouns: dict[int, Noun]) -> Name:
        """Recognisers mark "Judge Selya" as one name, and "the Court" as another."""
        last = nouns.get(name.end - 1)
        if last and last.start <= name.start:
            return name._replace(start=name.end)
        for token in range(name.end - 2, name.start - 1, -1):
            title = nouns.get(token)
            if not title or self.vocabulary.coarse[title.type] != PERSON:
                continue
            # "Duke" may be a type, yet "Duke Energy Corp" is no duke.
            short = title.start <= name.start and token == name.end - 2 and not last
            if name.coarse in (PERSON, UNLABELLED) or short:
                start, root = token + 1, self.parse.root(token + 1, name.end)
                return name._replace(start=start, root=root, coarse=PERSON)
        return name

    def _group_names(self) -> list[Entity]:
        words = [name_words(self.parse, name) for name in self.names]
        labelled = [(key, name.coarse) for key, name in zip(words, self.names, strict=True)]
        full = full_names(labelled)
        entities: dict[str, Entity] = {}
        for short, name in zip(words, self.names, strict=True):
            key = " ".join(full.get(short, short))
            entities.setdefault(key, Entity(key)).mentions.append(name)
        return list(entities.values())

    def _find_modifiers(self) -> None:
        parse = self.parse
        for name in self.names:
            tokens = modifiers_of(parse, name, self.grammar)
            # Parsers stumble on titles such as "running back", but before a name one is plain.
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

    def argument(self, token: int) -> Argument | None:
        if entity := self.entity_at.get(token):
            return Argument(entity.key, True)
        if noun := self.nouns.get(token):
            return Argument(self.vocabulary.types[noun.type], False)
        if self.parse.pos[token] == "NOUN" and self.parse.lemmas[token].isalpha():
            return Argument(self.parse.lemmas[token], False)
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
    def triples(self) -> dict[Triple, tuple[Argument, str, Argument]]:
        found = {}
        for subjects, verb, objects in self.clauses:
            for subject in subjects if objects else ():
                for target in objects:
                    first, second = self.argument(subject), self.argument(target)
                    if first and second and subject != target:
                        found[Triple(subject, verb, target)] = (
                            first,
                            self.parse.lemmas[verb],
                            second,
                        )
        return found


def name_words(parse: Parse, name: Name) -> tuple[str, ...]:
    """A name without its letter case, spacing and full stops."""
    words = (word.strip().rstrip(".") for word in parse.lowers[name.start : name.end])
    return tuple(filter(None, words))
