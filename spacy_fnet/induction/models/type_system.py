"""All that induction learns: how it types a document's names, and how it is saved."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ...errors import UserError
from ..parsing.analysis import DocAnalysis, DocEntity, TypeDictionary, TypeVocabulary
from ..parsing.grammar import Grammar
from ..parsing.names import PERSON
from ..parsing.parse import Parse
from .context import ContextModel
from .em import ProbabilityTable
from .features import entity_slot
from .triples import TripleModel

# The weight of each source of evidence. The context model's is 1.
OWN_DESCRIPTION = 8.0
MAX_DICTIONARY_WEIGHT = 4.0
# Another document's "Smith" is often another Smith.
SURNAME_DISCOUNT = 0.25

STATE_FORMAT = 1
STATE_FILE, TENSORS_FILE = "types.json", "weights.safetensors"
NEARBY_TENSOR = "echo_weights"
TRIPLE_FIELDS = ("structure", "states", "type_count", "unknown_types", "verbs")


@dataclass
class TypeSystem:
    grammar: Grammar
    vocabulary: TypeVocabulary
    dictionary: TypeDictionary
    model: ContextModel | TripleModel

    def analyse(self, parse: Parse) -> DocAnalysis:
        return DocAnalysis(parse, self.grammar, self.vocabulary)

    def type_entities(self, parse: Parse) -> Iterator[tuple[DocEntity, np.ndarray]]:
        """Each entity of which there is evidence, with a probability for every type."""
        analysis = self.analyse(parse)
        if not analysis.entities:
            return
        slots = [entity_slot(analysis, entity) for entity in analysis.entities]
        contexts = self.model.predict(analysis, slots)
        # If no type is a kind of place, say, then a place gets no guess from its context.
        without_types = {*self.grammar.labels.values()} - {*self.vocabulary.coarse}
        contexts[[entity.coarse in without_types for entity in analysis.entities]] = 0
        for entity, context in zip(analysis.entities, contexts, strict=True):
            scores = context + self._from_dictionary(entity, context)
            for noun in entity.modifiers:
                scores[noun.type] += OWN_DESCRIPTION / len(entity.modifiers)
            if total := scores.sum():
                yield entity, scores / total

    def _from_dictionary(self, entity: DocEntity, context: np.ndarray) -> np.ndarray:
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


def dump_system(system: TypeSystem) -> dict[str, bytes]:
    """The content of each file."""
    state: dict[str, Any] = {
        "format": STATE_FORMAT,
        "lang": system.grammar.lang,
        "patterns": system.grammar.patterns,
        "vocabulary": asdict(system.vocabulary),
        "dictionary": {key: list(entry.items()) for key, entry in system.dictionary.items()},
    }
    model = system.model
    if isinstance(model, ContextModel):
        tensors = {
            "hashes": model.hashes,
            "weights": model.weights.astype(np.float16),
            NEARBY_TENSOR: model.nearby_weights,
        }
    else:
        state["triple_model"] = {name: getattr(model, name) for name in TRIPLE_FIELDS}
        tensors = {
            f"{name}.{index}": array
            for index, table in enumerate(model.tables)
            for name, array in vars(table).items()
        }
    return {STATE_FILE: json.dumps(state).encode(), TENSORS_FILE: safetensors.numpy.save(tensors)}


def load_system(files: dict[str, bytes], source: str) -> TypeSystem:
    try:
        state = json.loads(files[STATE_FILE])
        if state["format"] <= STATE_FORMAT:
            return _restore(state, safetensors.numpy.load(files[TENSORS_FILE]))
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        message = f"The induced types are damaged ({error}). Run `spacy-fnet induce` again."
        raise UserError(message, source) from error
    message = f"These types are in format {state['format']}. Upgrade spacy-fnet to read them."
    raise UserError(message, source)


def _restore(state: dict[str, Any], tensors: dict[str, np.ndarray]) -> TypeSystem:
    dictionary = {key: dict(entry) for key, entry in state["dictionary"].items()}
    model: ContextModel | TripleModel
    if "triple_model" in state:
        indices = range(len(tensors) // 2)
        tables = [
            ProbabilityTable(tensors[f"codes.{i}"], tensors[f"probabilities.{i}"]) for i in indices
        ]
        model = TripleModel(**state["triple_model"], dictionary=dictionary, tables=tables)
    else:
        weights = tensors["weights"].astype(np.float32)
        model = ContextModel(tensors["hashes"], weights, tensors[NEARBY_TENSOR])
    grammar = Grammar(state["patterns"], state["lang"])
    return TypeSystem(grammar, TypeVocabulary(**state["vocabulary"]), dictionary, model)
