"""From parsed documents to a type system."""

from dataclasses import dataclass
from functools import partial, reduce
from operator import iadd

from ..errors import UserError
from .context_model import ContextModel
from .corpus import Corpus
from .dictionary import Dictionary, build_dictionary
from .examples import Examples
from .grammar import Grammar
from .harvest import Harvest, harvest
from .selection import select_types
from .settings import CONTEXT_MODEL, Settings
from .survey import Survey, survey
from .triple_model import TripleModel
from .type_system import TypeSystem
from .vocabulary import Vocabulary

MIN_TYPES = 2
MIN_NAMES = 10
# The context model learns from a sample of about this size.
MAX_EXAMPLE_TOKENS = 5_000_000


@dataclass
class Evidence:
    """What two passes over a corpus found. Any model can be fitted to it."""

    grammar: Grammar
    documents: int
    tokens: int
    vocabulary: Vocabulary
    dictionary: Dictionary
    found: Harvest


def gather(corpus: Corpus, grammar: Grammar, settings: Settings) -> Evidence:
    counts = reduce(iadd, corpus.map(partial(survey, grammar=grammar)), Survey())
    vocabulary = select_types(counts, grammar, settings)
    share = min(1, MAX_EXAMPLE_TOKENS / max(counts.tokens, 1)) * (settings.model == CONTEXT_MODEL)
    collect = partial(harvest, grammar=grammar, vocabulary=vocabulary, share=share)
    found = reduce(iadd, corpus.map(collect), Harvest())
    dictionary = build_dictionary(found, vocabulary, settings)
    if len(vocabulary.types) < MIN_TYPES or len(dictionary) < MIN_NAMES:
        raise UserError(
            f"The corpus is too small to learn from. Its {counts.tokens:,} tokens gave "
            f"{len(vocabulary.types)} types and {len(dictionary)} typed names, and it takes "
            f'{MIN_TYPES} and {MIN_NAMES}. Add text that describes names, as in "Judge Selya" or '
            '"Tilton, a professor" (100,000 words is a start), or lower any threshold you raised.'
        )
    return Evidence(grammar, counts.documents, counts.tokens, vocabulary, dictionary, found)


def fit(evidence: Evidence, settings: Settings) -> TypeSystem:
    types = evidence.vocabulary.types
    model: ContextModel | TripleModel
    if settings.model == CONTEXT_MODEL:
        model = ContextModel.fit(
            Examples.join(evidence.found.examples), evidence.found.labels, len(types)
        )
    else:
        model = TripleModel.fit(evidence.found.triples, types, evidence.dictionary, settings)
        if not model.tables:
            raise UserError(
                f"The corpus is too small for {settings.model}: it has no usable "
                f"subject-verb-object triple. Add text, or use the model {CONTEXT_MODEL}."
            )
    return TypeSystem(evidence.grammar, evidence.vocabulary, evidence.dictionary, model)
