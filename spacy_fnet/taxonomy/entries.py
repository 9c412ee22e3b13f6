"""A type with the words that describe it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_CATCH_ALL = re.compile(r"(others?|misc|miscellaneous|(any|every)thing else)\b")


@dataclass(frozen=True)
class TypeEntry:
    path: str
    description: str = ""
    examples: tuple[str, ...] = ()
    # Nouns for things of this type, by which a user's description is matched to it.
    nouns: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, row: Sequence[Any]) -> "TypeEntry":
        """The reverse of `dataclasses.astuple`."""
        return cls(row[0], row[1], *map(tuple, row[2:]))

    @property
    def is_described(self) -> bool:
        return bool(self.description or self.examples)

    @property
    def is_catch_all(self) -> bool:
        return bool(_CATCH_ALL.match(self.name))

    @property
    def name(self) -> str:
        """`/Person/SportsManager` as "sports manager", and `/person/other` as "other person"."""
        *above, name = self.path.strip("/").split("/")
        if name.lower() == "other" and above:
            name = f"other {above[-1]}"
        return re.sub(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
