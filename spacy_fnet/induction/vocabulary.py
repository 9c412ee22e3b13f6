"""A domain's type nouns, and where they occur in a document."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .parse import Parse

NOMINAL = frozenset({"NOUN", "PROPN"})


class Noun(NamedTuple):
    start: int
    end: int
    type: int


@dataclass
class Vocabulary:
    types: list[str]  # the best attested first
    forms: dict[str, int]  # such as "vice presidents"
    coarse: list[str]  # the parent of each type, such as "person"

    @cached_property
    def paths(self) -> list[str]:
        """Each type under its parent, such as /person/vice_president."""
        pairs = zip(self.coarse, self.types, strict=True)
        return [f"/{coarse}/{name.replace(' ', '_')}" for coarse, name in pairs]

    @cached_property
    def _by_last_word(self) -> dict[str, list[tuple[list[str], int]]]:
        index: dict[str, list[tuple[list[str], int]]] = {}
        for form in sorted(self.forms, key=len, reverse=True):
            words = form.split()
            index.setdefault(words[-1], []).append((words, self.forms[form]))
        return index

    def find(self, parse: Parse) -> dict[int, Noun]:
        """The type nouns by their last token. The longest match wins."""
        nouns: dict[int, Noun] = {}
        index = self._by_last_word
        for last in [token for token, word in enumerate(parse.lowers) if word in index]:
            for words, type_ in index[parse.lowers[last]]:
                start = last + 1 - len(words)
                # A compound counts whatever its tags: taggers read "running back" as a verb.
                nominal = len(words) > 1 or parse.pos[last] in NOMINAL or not parse.pos[last]
                if nominal and parse.lowers[max(start, 0) : last + 1] == words:
                    for token in range(start, last):
                        nouns.pop(token, None)
                    nouns[last] = Noun(start, last + 1, type_)
                    break
        return nouns

    def is_singular(self, parse: Parse, noun: Noun) -> bool:
        return self.types[noun.type].endswith(parse.lowers[noun.end - 1])
