"""The second pass over a corpus: its names, triples and training examples."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from .examples import Examples, make_examples
from .features import entity_slot, noun_slot
from .grammar import Grammar
from .parse import Parse
from .reading import Argument, Reading
from .vocabulary import Vocabulary


@dataclass
class Harvest:
    """The first three are counted by a name's key."""

    described: Counter[tuple[str, int]] = field(default_factory=Counter)  # by type
    documents: Counter[tuple[str, str]] = field(default_factory=Counter)  # by coarse type
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)
    triples: Counter[tuple[Argument, str, Argument]] = field(default_factory=Counter)
    examples: list[Examples] = field(default_factory=list)
    labels: list[tuple[int, ...]] = field(default_factory=list)  # each example's types

    def __iadd__(self, other: "Harvest") -> "Harvest":
        self.described.update(other.described)
        self.documents.update(other.documents)
        self.spellings.update(other.spellings)
        self.triples.update(other.triples)
        self.examples += other.examples
        self.labels += other.labels
        return self


def harvest(
    parses: Iterable[Parse], grammar: Grammar, vocabulary: Vocabulary, share: float
) -> Harvest:
    """Only `share` of the documents give examples, which bounds the memory of a large corpus."""
    found = Harvest()
    credit = 0.5
    for parse in parses:
        reading = Reading(parse, grammar, vocabulary)
        for entity in reading.entities:
            found.described.update((entity.key, noun.type) for noun in entity.modifiers)
            found.documents[entity.key, entity.coarse] += 1
            for name in entity.mentions:
                found.spellings[entity.key, parse.text(name.start, name.end)] += 1
        found.triples.update(reading.triples.values())
        credit += share
        if credit >= 1:
            credit -= 1
            _add_examples(reading, found)
    found.examples = [Examples.join(found.examples)] if found.examples else []
    return found


def _add_examples(reading: Reading, found: Harvest) -> None:
    deps, compound = reading.parse.deps, reading.grammar.compound
    nouns = [noun for root, noun in reading.nouns.items() if deps[root] not in compound]
    entities = [entity for entity in reading.entities if entity.modifiers]
    slots = [*map(noun_slot, nouns), *(entity_slot(reading, entity) for entity in entities)]
    if slots:
        found.examples.append(make_examples(reading, slots))
        found.labels += [(noun.type,) for noun in nouns]
        found.labels += [tuple(noun.type for noun in entity.modifiers) for entity in entities]
