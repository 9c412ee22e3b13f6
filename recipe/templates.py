"""Filling the typed slots of model-written sentences with names.

`{bank}` is a slot, named for what the sentence shows about the name, and `{bank|city}` one that it
leaves open. `{private}` is a person with none of our callings. A form may follow a colon, as in
`{judge:last}`. `{=a|b}` is a choice of words, and `{#date}` a filler that is no name.
The teacher reads the templates in `data/templates/`, and the student also those in its `more/`.
"""

import calendar
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .evidence import Memory
from .memory import LEGAL_FORMS, PERSON
from .name_pools import STATE_ABBREVIATION, NamePools
from .passages import MarkedName, Passage
from .taxonomy import DATA, PATH, read_rows, under

SLOT = re.compile(r"\{([^{}]*)\}")
INVENTED_SHARE = 0.35
# So often a specific person's slot gets the name of someone with another calling.
NAMESAKE_SHARE = 0.1
# How often each type fills a more general slot, where others count 1.
FREQUENCIES = {
    **dict.fromkeys(("GPE", "other"), 0),
    **dict.fromkeys(("politician", "city", "company"), 8),
    **dict.fromkeys(("country", "person"), 5),
    **dict.fromkeys(("athlete", "state", "government", "technology", "bank", "building"), 3),
    **dict.fromkeys(("businessperson", "musician", "actor", "energy"), 2),
}
FORMS = {
    "acronym": re.compile(r"[A-Z]{2,6}"),
    "abbr": STATE_ABBREVIATION,
    "plural": re.compile(r".*[^s]s"),
    "adjective": re.compile(r".*([^s]|ss)"),
    "full": re.compile(r"\S+ .+"),
    "spelt": re.compile(r".{3,}[^.]"),
}
LEGAL_ENDINGS = (
    "Inc",
    "Inc.",
    "Corp",
    "Corp.",
    "Co",
    "Ltd",
    "Ltd.",
    "Plc",
    "AG",
    "SA",
    "LLC",
    "NV",
)


def read_templates(folder: Path = DATA / "templates") -> list[tuple[str, str]]:
    """Each template, after the kind of text that its file's name starts with."""
    return [
        (file.name.partition("_")[0], "\t".join(row).replace("\\n", "\n").replace("\\t", "\t"))
        for file in sorted(folder.glob("*.txt"))
        for row in read_rows(file)
        if not row[0].startswith("# Model-written")
    ]


@cache
def _choices(kind: str) -> tuple[tuple[str, ...], list[int]]:
    paths = under(kind)
    weights = [FREQUENCIES.get(path.rpartition("/")[2], 1) for path in paths]
    # A slot such as {scholar} or {government} mostly means just that.
    if 1 < len(paths) < 7 and kind != "GPE":
        weights[0] = len(paths)
    return paths, weights if any(weights) else [1] * len(paths)


class Filler:
    """`knows_from` is the least prominence at which the learner can know a name's type."""

    def __init__(self, memory: Memory, memory_folder: Path, *, knows_from: int, seed: int) -> None:
        self.memory, self.knows_from = memory, knows_from
        self.pools = NamePools(memory_folder, seed)
        self.chance = self.pools.chance

    def passages(self, copies: int) -> Iterator[Passage]:
        for kind, template in read_templates() * copies:
            yield self.fill(template, kind)

    def fill(self, template: str, source: str) -> Passage:
        text, mentions = "", []
        for place, part in enumerate(SLOT.split(template)):
            if place % 2 == 0:
                text += part
            elif part.startswith("="):
                text += self.chance.choice(part[1:].split("|"))
            elif part.startswith("#"):
                text += self._other_words(part[1:])
            else:
                name, path = self.name(self.chance.choice(part.split("|")))
                if re.search(r"\b[Tt]he $", text):
                    name = re.sub("^[Tt]he ", "", name)
                mentions.append(MarkedName(len(text), len(text) + len(name), (path,), "slot"))
                text += name
        return Passage(source, text, mentions, complete=True)

    def name(self, slot: str) -> tuple[str, str]:
        """A name for the slot, and the type that a reader who knew the memory would give it."""
        kind, _, form = slot.partition(":")
        chance, pools = self.chance, self.pools
        if form in ("country", "city"):
            return pools.real(PATH[form], famous=0.95), PATH[kind]
        shown = PERSON if kind == "private" else PATH[kind]
        (path,) = chance.choices(*_choices("person" if kind == "private" else kind))
        if shown.startswith(PERSON):
            return self._person(kind, form, shown, path)

        closed = path in (PATH["country"], PATH["continent"], PATH["nationality"]) or form == "abbr"
        invented = chance.random() < INVENTED_SHARE * (0.15 if closed else 1)
        if path == PATH["nationality"]:
            form = form or "adjective"
        elif path == PATH["state"]:
            form = form or "spelt"
        if invented and form not in ("abbr", "plural"):
            name = pools.invented(path)
        else:
            name = pools.real(path, 0.9 if closed else 0.55, FORMS.get(form))
        if form == "acronym" and not name.isupper():
            name = "".join(word[0] for word in name.split() if word[0].isupper()).ljust(3, "C")
        elif form == "legal" and not LEGAL_FORMS.search(name):
            name += f" {chance.choice(LEGAL_ENDINGS)}"
        elif not form and path.startswith(PATH["company"]) and chance.random() < 0.7:
            name = LEGAL_FORMS.sub("", name) or name

        if self._is_known(LEGAL_FORMS.sub("", name), path) or pools.has_generic_word(name, path):
            return name, path
        if path.startswith(PATH["company"]):
            return name, max(shown, PATH["company"], key=len)
        return name, path if shown == PATH["GPE"] or " " in name or not invented else shown

    def _person(self, kind: str, form: str, shown: str, path: str) -> tuple[str, str]:
        draw, pools = self.chance.random(), self.pools
        if form == "first":
            return pools.first.draw(self.chance), shown
        if draw < (0.7 if kind == "private" else INVENTED_SHARE) or path == PERSON:
            name = pools.invented(PERSON)
        elif draw > 1 - NAMESAKE_SHARE and shown != PERSON:
            (other,) = self.chance.choices(*_choices("person"))
            name, path = pools.real(other, famous=0.15, pattern=FORMS["full"]), shown
        else:
            wanted = None if path in (PATH["character"], PATH["royal"]) else FORMS["full"]
            name = pools.real(path, 0.55, wanted)
        if form == "last":
            name = name.split()[-1]
        if shown == PERSON and kind != "private":
            listed, prominence = self.memory.best(name)
            path = listed if listed.startswith(PERSON) and prominence > 0 else PERSON
        return name, path if kind != "private" and self._is_known(name, path) else shown

    def _is_known(self, name: str, path: str) -> bool:
        listed, prominence = self.memory.best(name)
        return listed == path and prominence >= self.knows_from

    def _other_words(self, kind: str) -> str:
        chance: random.Random = self.chance
        number, day, year = (
            chance.randint(2, 999),
            chance.randint(1, 28),
            chance.randint(1950, 2030),
        )
        month = calendar.month_name[chance.randint(1, 12)]
        word, site = (self.pools.surname().lower() for _ in range(2))
        return chance.choice(
            {
                "number": [f"{number}", f"{day}", f"{number / 10}", f"{number * 100:,}"],
                "money": [
                    f"{chance.choice('$$€£')}{number}{unit}" for unit in ("", "m", " billion")
                ],
                "percent": [f"{day}%", f"{number / 10} percent", f"{day} per cent"],
                "date": [f"{month} {day}", f"{day} {month} {year}", f"{month[:3]}. {day}, {year}"],
                "year": [f"{year}"],
                "day": list(calendar.day_name),
                "month": [month],
                "time": [f"{day % 12 + 1}pm", f"{day % 24}:30", f"{day % 12 + 1} a.m."],
                "email": [f"{word}@{site}.com", f"{word[0]}.{site}@example.org"],
                "url": [f"https://{site}.com/{word}", f"www.{site}.org"],
                "phone": [f"+1 555 {number:03} {year}", f"({number:03}) 555-{year}"],
                "ticker": [site[:4].upper()],
            }[kind]
        )
