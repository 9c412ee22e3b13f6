"""Text on which a `fine_types` model learns to type names that it has never seen.

In the raw corpus a few famous names have most of the mentions, and many of the rest stand next to
their type: a model learns the names and the titles, and little else. So each name gets a few
sentences, and each sentence that describes it comes once more without the description.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from ..models.features import description_tokens
from ..models.type_system import TypeSystem
from ..parsing.analysis import DocAnalysis, DocEntity
from ..parsing.parse import Parse
from ..parsing.shards import ParsedCorpus

MENTIONS_PER_DOCUMENT = 2
MENTIONS_PER_NAME = 3


def training_sentences(corpus: ParsedCorpus, system: TypeSystem) -> Iterator[str]:
    taken: Counter[str] = Counter()
    for documents in corpus.map(partial(_candidates, system=system)):
        for candidates in documents:
            sentences: dict[str, None] = {}
            for key, versions in candidates:
                taken[key] += 1
                if taken[key] <= MENTIONS_PER_NAME:
                    sentences |= dict.fromkeys(versions)
            yield from sentences


def descriptions(analysis: DocAnalysis, entities: Iterable[DocEntity]) -> set[int]:
    """The tokens that describe the entities, and the commas that would mark their place."""
    tokens = {token for entity in entities for token in description_tokens(analysis, entity)}
    words = analysis.parse.words
    beside = {token + step for token in tokens for step in (-1, 1)}
    return tokens | {token for token in beside if words[token : token + 1] == [","]}


def _candidates(parses: Iterable[Parse], system: TypeSystem) -> list[list[tuple[str, list[str]]]]:
    documents = []
    for parse in parses:
        analysis = system.analyse(parse)
        entities = [e for e in analysis.entities if e.modifiers and e.key in system.dictionary]
        cuts: list[set[int]] = [descriptions(analysis, entities), set()]
        documents.append(
            [
                (entity.key, [_sentence(parse, name.root, cut) for cut in cuts])
                for entity in entities
                for name in entity.mentions[:MENTIONS_PER_DOCUMENT]
            ]
        )
    return documents


def _sentence(parse: Parse, token: int, cut: set[int]) -> str:
    while parse.heads[token] != token:
        token = parse.heads[token]
    kept = sorted(set(parse.phrase(token, token)) - cut)
    spaced = (parse.words[i] + " " * int(parse.spaces[i] or i + 1 in cut) for i in kept)
    return " ".join("".join(spaced).split())
