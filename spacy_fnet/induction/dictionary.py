"""The type dictionary: how often each type describes each name."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import TypeVar

from .harvest import Harvest
from .names import PERSON, PLACE
from .settings import Settings
from .vocabulary import Vocabulary

K = TypeVar("K", bound=Hashable)
V = TypeVar("V", bound=Hashable)
Dictionary = dict[str, dict[int, int]]

# A name that is in every document is sometimes described by a parser's slip alone.
DOCUMENTS_PER_DESCRIPTION = 25


def grouped(counts: Mapping[tuple[K, V], int]) -> dict[K, Counter[V]]:
    groups: dict[K, Counter[V]] = defaultdict(Counter)
    for (key, value), count in counts.items():
        groups[key][value] = count
    return groups


def build_dictionary(found: Harvest, vocabulary: Vocabulary, settings: Settings) -> Dictionary:
    """Each name's types come commonest first."""
    documents = grouped(found.documents)
    dictionary = {}
    for key, counts in grouped(found.described).items():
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
