"""The models of Hovy (2014), which see only the subject-verb-object triple."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..parsing.analysis import DocAnalysis, TypeDictionary, VerbArgument
from ..settings import BASELINE, STRUCTURES, InductionSettings
from . import em
from .features import Slot

TripleCounts = Mapping[tuple[VerbArgument, str, VerbArgument], int]


def frequent_verbs(triples: TripleCounts, limit: int) -> list[str]:
    counts: Counter[str] = Counter()
    for (_, verb, _), count in triples.items():
        counts[verb] += count
    return [verb for verb, _ in counts.most_common(limit)]


def _without_names(triples: TripleCounts) -> TripleCounts:
    """Replace all names by one common noun, so that no type is hidden and EM only counts."""
    name = VerbArgument("", False)
    counts: Counter[tuple[VerbArgument, str, VerbArgument]] = Counter()
    for (subject, verb, target), count in triples.items():
        counts[name if subject.is_name else subject, verb, name if target.is_name else target] += (
            count
        )
    return counts


@dataclass
class TripleModel:
    structure: str
    states: list[str]  # the types, then the other common nouns, each of which is its own type
    type_count: int
    unknown_types: int
    verbs: list[str]
    dictionary: TypeDictionary
    tables: list[em.ProbabilityTable]

    @classmethod
    def fit(
        cls,
        triples: TripleCounts,
        types: list[str],
        dictionary: TypeDictionary,
        settings: InductionSettings,
    ) -> "TripleModel":
        if settings.model == BASELINE:
            triples = _without_names(triples)
        nouns = (side.text for triple in triples for side in triple[::2] if not side.is_name)
        states = list(dict.fromkeys([*types, *nouns]))
        verbs = frequent_verbs(triples, settings.verbs)
        unknown_types = min(settings.unknown_types, len(types))
        model = cls(settings.model, states, len(types), unknown_types, verbs, dictionary, [])
        rows: Counter[tuple[int, int, int]] = Counter()
        for (subject, verb, target), count in triples.items():
            first, second = model._symbol(subject), model._symbol(target)
            if verb in model._verb_ids and (first, second) != (em.UNKNOWN, em.UNKNOWN):
                rows[first, model._verb_ids[verb], second] += count
        if rows:
            lattice = em.build_lattice(np.array(list(rows)), model._emissions)
            counts, structure = np.array(list(rows.values())), STRUCTURES[settings.model]
            model.tables, _ = em.fit(lattice, counts, structure, model._sizes, settings.rounds)
        return model

    def predict(self, analysis: DocAnalysis, slots: Sequence[Slot]) -> np.ndarray:
        """The mean over each slot's triples of the type's posterior; zeros where it has none."""
        slots_at: dict[int, list[int]] = {}
        for index, slot in enumerate(slots):
            for _, _, root in slot.places:
                slots_at.setdefault(root, []).append(index)
        total = np.zeros((len(slots), self.type_count))
        for places, (subject, verb, target) in analysis.triples.items():
            sides = ((places.subject, "so", target), (places.object, "os", subject))
            for token, variables, other in sides:
                if token in slots_at and verb in self._verb_ids:
                    total[slots_at[token]] += self._posterior(variables, verb, other)
        return total / np.maximum(total.sum(axis=1, keepdims=True), 1)

    def _posterior(self, variables: str, verb: str, other: VerbArgument) -> np.ndarray:
        """Over the types of the first variable, given the argument that fills the second."""
        emissions, symbol = self._emissions, self._symbol(other)
        row = slice(*emissions.indptr[symbol : symbol + 2])
        others = emissions.indices[row]
        values = {
            variables[0]: np.repeat(np.arange(self.type_count), len(others)),
            variables[1]: np.tile(others, self.type_count),
            "v": np.full(self.type_count * len(others), self._verb_ids[verb]),
        }
        values[variables[1].upper()] = np.full(len(values["v"]), symbol == em.UNKNOWN)
        joint = em.probability(values, STRUCTURES[self.structure], self.tables, self._sizes)
        scores = joint.reshape(self.type_count, -1) @ emissions.data[row]
        return scores / scores.sum()

    def _symbol(self, argument: VerbArgument) -> int:
        return self._symbols.get(argument, em.UNKNOWN)

    @cached_property
    def _symbols(self) -> dict[VerbArgument, int]:
        arguments = [VerbArgument(noun, False) for noun in self.states]
        arguments += [VerbArgument(key, True) for key in self.dictionary]
        return {argument: symbol for symbol, argument in enumerate(arguments, 1)}

    @cached_property
    def _emissions(self) -> csr_array:
        """A row a symbol. Names are normalised jointly, so each keeps its own proportions."""
        total = sum(sum(entry.values()) for entry in self.dictionary.values())
        rows = [dict.fromkeys(range(self.unknown_types), 1.0)]
        rows += [{state: 1.0} for state in range(len(self.states))]
        rows += [{t: n / total for t, n in entry.items()} for entry in self.dictionary.values()]
        weights = [weight for row in rows for weight in row.values()]
        columns = [state for row in rows for state in row]
        ends = np.cumsum([0, *map(len, rows)])
        return csr_array((weights, columns, ends), shape=(len(rows), len(self.states)))

    @cached_property
    def _verb_ids(self) -> dict[str, int]:
        return {verb: index for index, verb in enumerate(self.verbs)}

    @property
    def _sizes(self) -> dict[str, int]:
        return {"s": len(self.states), "v": len(self.verbs), "o": len(self.states), "S": 2, "O": 2}
