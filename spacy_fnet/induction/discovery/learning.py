"""From parsed documents to a type system.

A first pass chooses the type nouns. A second counts the names that they describe, and collects the
triples and examples that a model is fitted to.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import iadd
from typing import TypeVar

from ...errors import UserError
from ..models.context import ContextModel, SlotArrays, encode_slots
from ..models.features import entity_slot, noun_slot
from ..models.triples import TripleModel
from ..models.type_system import TypeSystem
from ..parsing.analysis import DocAnalysis, TypeDictionary, TypeVocabulary, VerbArgument
from ..parsing.grammar import Grammar
from ..parsing.names import PERSON, PLACE
from ..parsing.parse import Parse
from ..parsing.shards import ParsedCorpus
from ..settings import CONTEXT_MODEL, InductionSettings
from .selection import select_types
from .word_counts import WordCounts, count_words

K = TypeVar("K", bound=Hashable)
V = TypeVar("V", bound=Hashable)

# A frequent name needs more descriptions, since some of them will be the parser's errors.
DOCUMENTS_PER_DESCRIPTION = 25
MIN_TYPES = 2
MIN_NAMES = 10
# The context model learns from a sample of about this size.
MAX_EXAMPLE_TOKENS = 5_000_000


@dataclass
class NameCounts:
    """The second pass's results. The first three are counted by a name's key."""

    described: Counter[tuple[str, int]] = field(default_factory=Counter)  # by type
    documents: Counter[tuple[str, str]] = field(default_factory=Counter)  # by coarse type
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)
    triples: Counter[tuple[VerbArgument, str, VerbArgument]] = field(default_factory=Counter)
    examples: list[SlotArrays] = field(default_factory=list)
    labels: list[tuple[int, ...]] = field(default_factory=list)  # each example's types

    def __iadd__(self, other: "NameCounts") -> "NameCounts":
        self.described.update(other.described)
        self.documents.update(other.documents)
        self.spellings.update(other.spellings)
        self.triples.update(other.triples)
        self.examples += other.examples
        self.labels += other.labels
        return self


def count_names(
    parses: Iterable[Parse], grammar: Grammar, vocabulary: TypeVocabulary, share: float
) -> NameCounts:
    """Only `share` of the documents give examples, which bounds the memory of a large corpus."""
    counts = NameCounts()
    examples_due = 0.5
    for parse in parses:
        analysis = DocAnalysis(parse, grammar, vocabulary)
        for entity in analysis.entities:
            counts.described.update((entity.key, noun.type) for noun in entity.modifiers)
            counts.documents[entity.key, entity.coarse] += 1
            for name in entity.mentions:
                counts.spellings[entity.key, parse.text(name.start, name.end)] += 1
        counts.triples.update(analysis.triples.values())
        examples_due += share
        if examples_due >= 1:
            examples_due -= 1
            _add_examples(analysis, counts)
    counts.examples = [SlotArrays.join(counts.examples)] if counts.examples else []
    return counts


def _add_examples(analysis: DocAnalysis, counts: NameCounts) -> None:
    deps, compound = analysis.parse.deps, analysis.grammar.compound
    nouns = [noun for root, noun in analysis.nouns.items() if deps[root] not in compound]
    entities = [entity for entity in analysis.entities if entity.modifiers]
    slots = [*map(noun_slot, nouns), *(entity_slot(analysis, entity) for entity in entities)]
    if slots:
        counts.examples.append(encode_slots(analysis, slots))
        counts.labels += [(noun.type,) for noun in nouns]
        counts.labels += [tuple(noun.type for noun in entity.modifiers) for entity in entities]


def group_counts(counts: Mapping[tuple[K, V], int]) -> dict[K, Counter[V]]:
    groups: dict[K, Counter[V]] = defaultdict(Counter)
    for (key, value), count in counts.items():
        groups[key][value] = count
    return groups


def build_dictionary(
    names: NameCounts, vocabulary: TypeVocabulary, settings: InductionSettings
) -> TypeDictionary:
    """Each name's types come commonest first."""
    documents = group_counts(names.documents)
    dictionary = {}
    for key, counts in group_counts(names.described).items():
        needed = max(settings.min_count, documents[key].total() / DOCUMENTS_PER_DESCRIPTION)
        is_place = documents[key].most_common(1)[0][0] == PLACE and documents[key].total() > 2
        kept = [
            (type_, count)
            for type_, count in counts.most_common()
            if count >= needed and not (is_place and vocabulary.coarse[type_] == PERSON)
        ]
        if kept:
            dictionary[key] = dict(kept[: settings.types_per_name])
    return dictionary


@dataclass
class Findings:
    """What two passes over a corpus found. Any model can be fitted to it."""

    grammar: Grammar
    documents: int
    tokens: int
    vocabulary: TypeVocabulary
    dictionary: TypeDictionary
    names: NameCounts


def discover(corpus: ParsedCorpus, grammar: Grammar, settings: InductionSettings) -> Findings:
    words = reduce(iadd, corpus.map(partial(count_words, grammar=grammar)), WordCounts())
    vocabulary = select_types(words, grammar, settings)
    share = min(1, MAX_EXAMPLE_TOKENS / max(words.tokens, 1)) * (settings.model == CONTEXT_MODEL)
    collect = partial(count_names, grammar=grammar, vocabulary=vocabulary, share=share)
    names = reduce(iadd, corpus.map(collect), NameCounts())
    dictionary = build_dictionary(names, vocabulary, settings)
    if len(vocabulary.types) < MIN_TYPES or len(dictionary) < MIN_NAMES:
        raise UserError(
            f"The corpus is too small to learn from. Its {words.tokens:,} tokens gave "
            f"{len(vocabulary.types)} types and {len(dictionary)} typed names, and it takes "
            f'{MIN_TYPES} and {MIN_NAMES}. Add text that describes names, as in "Judge Selya" or '
            '"Tilton, a professor" (100,000 words is a start), or lower any threshold you raised.'
        )
    return Findings(grammar, words.documents, words.tokens, vocabulary, dictionary, names)


def fit_type_system(findings: Findings, settings: InductionSettings) -> TypeSystem:
    types = findings.vocabulary.types
    model: ContextModel | TripleModel
    if settings.model == CONTEXT_MODEL:
        model = ContextModel.fit(
            SlotArrays.join(findings.names.examples), findings.names.labels, len(types)
        )
    else:
        model = TripleModel.fit(findings.names.triples, types, findings.dictionary, settings)
        if not model.tables:
            raise UserError(
                f"The corpus is too small for {settings.model}: it has no usable "
                f"subject-verb-object triple. Add text, or use the model {CONTEXT_MODEL}."
            )
    return TypeSystem(findings.grammar, findings.vocabulary, findings.dictionary, model)
