"""Real and made-up names of each type, to fill slots and to replace mentions."""

import random
import re
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import Any

import srsly

from .memory import LEGAL_FORMS, PERSON
from .taxonomy import PATH

FAMOUS = 40
# A word in this share of a type's names, such as "Bank" or "Lake", belongs to the type.
GENERIC_SHARE = 0.004
STATE_ABBREVIATION = re.compile(r"[A-Z]{2}|([A-Z][a-z]{0,4}\.){1,2}")


class Pool:
    def __init__(self, names: list[tuple[str, float]], power: float = 0.7) -> None:
        self.names = [name for name, _ in names]
        self._totals = list(accumulate(weight**power for _, weight in names))

    def draw(self, chance: random.Random) -> str:
        return chance.choices(self.names, cum_weights=self._totals)[0]


class NamePools:
    def __init__(self, memory_folder: Path, seed: int) -> None:
        self.chance = random.Random(seed)
        pools: Any = srsly.read_json(memory_folder / "pools.json")
        self.first, self.last = (Pool(pools.pop(part), 0.8) for part in ("first", "last"))
        self._all = {path: Pool(names) for path, names in pools.items()}
        self._famous = {
            path: Pool([pair for pair in names if pair[1] >= FAMOUS] or names)
            for path, names in pools.items()
        }
        self._generic = {}
        for path, names in pools.items():
            counts = Counter(word for name, _ in names for word in name.split() if " " in name)
            least = max(4, GENERIC_SHARE * len(names))
            self._generic[path] = {word for word, count in counts.items() if count >= least}

    def real(self, path: str, famous: float = 0.5, pattern: re.Pattern[str] | None = None) -> str:
        """`famous` is the chance of a well-known name. It fits `pattern`, if any does."""
        for _ in range(200):
            pools = self._famous if self.chance.random() < famous else self._all
            name = pools[path].draw(self.chance)
            if pattern is None or pattern.fullmatch(name):
                break
        return name

    def invented(self, path: str) -> str:
        """A name that no list is likely to have, and that looks like others of its type."""
        chance = self.chance
        if path.startswith(PERSON):
            initial = f" {chance.choice('ABCDEFGHJKLMNPRSTW')}." if chance.random() < 0.06 else ""
            middle = f" {self.last.draw(chance)}" if chance.random() < 0.08 else initial
            return f"{self.first.draw(chance)}{middle} {self.surname()}"
        model = self.real(path, famous=0.2)
        if path.startswith(PATH["company"]) and chance.random() < 0.7:
            model = LEGAL_FORMS.sub("", model) or model
        words = model.split()
        places = [place for place, word in enumerate(words) if word not in self._generic[path]]
        for place in places[:2] or [0]:
            words[place] = self._word(path, words[place])
        return " ".join(words)

    def surname(self) -> str:
        draw = self.last.draw
        return draw(self.chance) if self.chance.random() < 0.7 else self._splice(self.last)

    def has_generic_word(self, name: str, path: str) -> bool:
        return not self._generic[path].isdisjoint(LEGAL_FORMS.sub("", name).split()[1:])

    def _word(self, path: str, model: str) -> str:
        draw = self.chance.random()
        if model.isupper() and model.isalpha():
            return "".join(self.chance.choices("AABCCDEFGHIIKLMNNOPRSSTUW", k=max(len(model), 3)))
        if path.startswith(PATH["company"]) and draw < 0.3:
            return self.surname()
        if path.startswith(("/art", "/event")) or draw > 0.75:
            return self.chance.choice(self._all[path].draw(self.chance).split())
        return self._splice(self._all[path])

    def _splice(self, pool: Pool) -> str:
        head, tail = (max(pool.draw(self.chance).split()[:2], key=len) for _ in range(2))
        return head[: len(head) // 2 + 1] + tail[len(tail) // 2 :].lower()
