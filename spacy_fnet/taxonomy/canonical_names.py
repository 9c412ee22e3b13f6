"""The fullest form of each name in a document: "Rosa Tillery" for "Tillery"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from .repeated_names import Name

# These make another person of the same name.
GENERATIONS = {"jr", "sr", "ii", "iii"}
MAX_PERSON_WORDS = 5
_PEOPLE, _ORGANIZATIONS = ("/person", "person", "per"), ("/organization", "org")
_COMPANY_ENDINGS = {
    *("inc", "corp", "corporation", "co", "company", "ltd", "limited", "plc", "llc", "ag", "sa"),
    *("nv", "se", "gmbh", "group", "holdings", "international", "industries", "technologies"),
}


def fullest_forms(names: Sequence[Name], kinds: Sequence[str]) -> list[int]:
    """For each mention, the place of the one that has its name's fullest form.

    `kinds` are top-level types or NER labels. A name is never joined to one of another kind. Of
    several fuller names, a short one takes that which is mentioned most, and then earliest.
    """
    keys = [(kind.lower(), _words(name)) for kind, name in zip(kinds, names, strict=True)]
    counts, first = Counter(keys), {key: place for place, key in reversed(list(enumerate(keys)))}
    fuller: dict[tuple[str, Name], tuple[str, Name]] = {}
    for key in sorted(counts, key=lambda key: (-counts[key], first[key])):
        for form in _short_forms(key[0], key[1], names[first[key]]):
            if form != key[1]:
                fuller.setdefault((key[0], form), key)
    places = []
    for key in keys:
        # Each step is to a longer name, so this ends.
        while key in fuller:
            key = fuller[key]
        places.append(first[key])
    return places


def _words(name: Name) -> Name:
    words = (word.casefold().replace(".", "") for word in name)
    return tuple(word for word in words if any(map(str.isalnum, word))) or name


def _short_forms(kind: str, words: Name, spelt: Name) -> Iterator[Name]:
    if len(words) < 2:
        return
    if kind in _PEOPLE:
        if words[-1] not in GENERATIONS and len(words) <= MAX_PERSON_WORDS:
            yield words[:1]
            for size in range(len(words) - 1):
                yield from ((*own, words[-1]) for own in combinations(words[:-1], size))
        return
    if len(initials := "".join(word[0] for word in spelt if word[0].isupper())) > 1:
        yield (initials.casefold(),)
    # "York" is not "New York", nor "Mexico" "Mexico City", so only organizations are shortened.
    if kind in _ORGANIZATIONS:
        if "of" not in words:
            yield words[:1]
        while len(words) > 1 and words[-1] in _COMPANY_ENDINGS:
            yield (words := words[:-1])
