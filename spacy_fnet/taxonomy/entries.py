"""A type with the words that describe it."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class TypeEntry:
    path: str
    description: str = ""
    examples: tuple[str, ...] = ()

    @property
    def is_described(self) -> bool:
        return bool(self.description or self.examples)

    @property
    def name(self) -> str:
        """`/Person/SportsManager` as "sports manager", and `/person/other` as "other person"."""
        *above, name = self.path.strip("/").split("/")
        if name.lower() == "other" and above:
            name = f"other {above[-1]}"
        return re.sub(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
