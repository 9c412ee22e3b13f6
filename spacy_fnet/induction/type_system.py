"""All that induction learns, and how it types a document's names."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .context_model import ContextModel
from .dictionary import Dictionary
from .features import entity_slot
from .grammar import Grammar
from .names import PERSON
from .parse import Parse
from .reading import Entity, Reading
from .triple_model import TripleModel
from .vocabulary import Vocabulary

# What each source of evidence weighs, where the context model weighs 1.
OWN_DESCRIPTION = 8.0
MAX_DICTIONARY_WEIGHT = 4.0
# Another document's "Smith" is often another Smith.
SURNAME_DISCOUNT = 0.25


@dataclass
class TypeSystem:
    grammar: Grammar
    vocabulary: Vocabulary
    dictionary: Dictionary
    model: ContextModel | TripleModel

    def read(self, parse: Parse) -> Reading:
        return Reading(parse, self.grammar, self.vocabulary)

    def type_entities(self, parse: Parse) -> Iterator[tuple[Entity, np.ndarray]]:
        """Each entity of which there is evidence, with a probability for every type."""
        reading = self.read(parse)
        if not reading.entities:
            return
        slots = [entity_slot(reading, entity) for entity in reading.entities]
        contexts = self.model.predict(reading, slots)
        # Where no type is one of places, the context of a place says nothing.
        without_types = {*self.grammar.labels.values()} - {*self.vocabulary.coarse}
        contexts[[entity.coarse in without_types for entity in reading.entities]] = 0
        for entity, context in zip(reading.entities, contexts, strict=True):
            scores = context + self._from_dictionary(entity, context)
            for noun in entity.modifiers:
                scores[noun.type] += OWN_DESCRIPTION / len(entity.modifiers)
            if total := scores.sum():
                yield entity, scores / total

    def _from_dictionary(self, entity: Entity, context: np.ndarray) -> np.ndarray:
        scores = np.zeros(len(context))
        if entry := self.dictionary.get(entity.key):
            types, counts = list(entry), np.array(list(entry.values()))
            weight = min(2 * counts.sum(), MAX_DICTIONARY_WEIGHT)
            if entity.coarse == PERSON and " " not in entity.key:
                weight *= SURNAME_DISCOUNT
            # The context chooses among a name's types: a player here, a coach years later.
            chosen = counts * np.sqrt(context[types] + 0.01)
            scores[types] = weight * chosen / chosen.sum()
        return scores
