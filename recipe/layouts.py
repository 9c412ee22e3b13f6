"""Made-up text that the sources lack: lists, tables, signatures, bare names and other scripts."""

import random
import re
from collections.abc import Iterator

from .memory import PERSON
from .passages import Passage
from .taxonomy import DATA, PATH, read_rows
from .templates import FORMS, Filler
from .variation import WORDS

ANY = (
    *["person"] * 9,
    *["organization"] * 8,
    *["GPE"] * 5,
    *("person:last", "location", "building", "art", "event", "product", "other"),
)
# The headings of a column or list, and its slot.
COLUMNS = {
    "Name|Full Name|Attendees|Speaker|Contact|Owner|Author|Guests|Members|Employee": "{person}",
    "Name|Assignee|Participants|Customer|Team|Staff": "{person}",
    "Company|Employer|Client|Vendor|Supplier|Account|Issuer": "{company}",
    "Organization|Organisation|Affiliation|Partners|Sponsors": "{organization}",
    "City|Location|Office|Town|Destination": "{city}",
    "Country|Market|Origin": "{country}",
    "State|Province": "{state}",
    "Product|Item": "{product}",
}
OTHER_COLUMNS = {
    "Role|Title|Position": "{=Manager|Senior Engineer|CEO|Head of Sales|Analyst|Vice President}",
    "Status|Notes": "{=Open|Closed|Active|Yes|No|Pending|Done|N/A|In Progress}",
    "Age|Count|ID|Score": "{#number}",
    "Amount|Revenue|Price": "{#money}",
    "Date|Due": "{#date}",
    "Email": "{#email}",
    "Phone": "{#phone}",
}
# What starts a row, parts its cells and ends it.
TABLE_STYLES = (
    *[("", "\t", "")] * 3,
    *[("| ", " | ", " |")] * 2,
    ("|", "|", "|"),
    *(("", between, "") for between in (",", ", ", ";", "    ", " - ", " | ", " / ")),
    ('"', '","', '"'),
    ("<tr><td>", "</td><td>", "</td></tr>"),
)
LIST_STYLES = (
    *[("", "\n")] * 5,
    *((start, "\n") for start in ("- ", "* ", "• ", "{#number}. ", "  ", "[ ] ")),
    ("<li>", "</li>\n"),
    *(("", between) for between in (", ", ", ", "; ", "\t", " · ")),
)
SIGN_OFFS = "{=Kind regards,|Best,|Best regards|Thanks,|Sincerely,|Cheers|Regards,|--|Yours,}"
# The first letter and the size of each alphabet: Cyrillic, Greek, Arabic, Hebrew, Devanagari, Han.
SCRIPTS = (
    (0x430, 32),
    (0x430, 32),
    (0x3B1, 24),
    (0x627, 20),
    (0x5D0, 27),
    (0x915, 36),
    (0x4E00, 3000),
)
PARTNERS = (
    "and Co",
    "& Co",
    "and Co Inc",
    "and Co Ltd",
    "and Sons",
    "& Partners",
    "and {0}",
    "& {0}",
)
SHORT_COUNTRIES = ("U.S.", "U.S.", "US", "U.K.", "UK", "UAE", "U.A.E.", "DRC")
LOWER_CASE_SLOTS = ("disease", "drug", "chemical", "protein")
_PLAIN_NAME = re.compile(r"[A-Za-z][a-z]+( [a-z]+)?")


class FrameFiller(Filler):
    """Also fills `{any}`, `{namesake}` (a private person who has a famous name),
    `{company:partners}`, `{country:short}` and the kinds of word in `data/words.txt`.
    """

    def _other_words(self, kind: str) -> str:
        if kind in WORDS:
            return self.chance.choice(WORDS[kind])
        if kind == "handle":
            return self.pools.surname().lower() + self.chance.choice(("", "_", "88", "News"))
        if kind == "code":
            letters = "".join(self.chance.choices("ABCDEFGHKMNPRSTX", k=self.chance.randint(1, 3)))
            return f"{letters}{self.chance.choice(('', '-'))}{self.chance.randint(1, 9999)}"
        return super()._other_words(kind)

    def name(self, slot: str) -> tuple[str, str]:
        if slot == "country:short":
            return self.chance.choice(SHORT_COUNTRIES), PATH["country"]
        if slot == "company:partners":
            first = " ".join(self.pools.surname() for _ in range(self.chance.randint(1, 2)))
            rest = self.chance.choice(PARTNERS).format(self.pools.surname())
            return f"{first} {rest}", PATH["company"]
        if slot in LOWER_CASE_SLOTS and self.chance.random() < 0.7:
            return self.pools.real(PATH[slot], 0.7, _PLAIN_NAME).lower(), PATH[slot]
        if slot == "namesake":
            calling = self.chance.choice(
                ("politician", "politician", "athlete", "actor", "musician")
            )
            return self.pools.real(PATH[calling], 0.8, FORMS["full"]), PERSON
        return super().name(self.chance.choice(ANY) if slot == "any" else slot)


def made_up_passages(filler: FrameFiller, count: int) -> Iterator[Passage]:
    chance, frames = filler.chance, [row[0] for row in read_rows(DATA / "frames.txt")]
    for _ in range(count):
        maker = chance.choices((None, _list, _table, _signature, _foreign), (30, 3, 2, 2, 1))[0]
        yield filler.fill(maker(chance) if maker else chance.choice(frames), "layout")


def _list(chance: random.Random) -> str:
    headings, slot = chance.choice([*COLUMNS.items(), ("Topics|Index|Mentioned", "{any}")])
    start, end = chance.choice(LIST_STYLES)
    heading = f"{{={headings}}}{{=:|:|}}\n" * (chance.random() < 0.5)
    return heading + ((start + slot + end) * chance.randint(2, 14)).rstrip(", ;\t·\n")


def _table(chance: random.Random) -> str:
    columns = chance.sample(list(COLUMNS.items()), chance.randint(1, 3))
    columns += chance.sample(list(OTHER_COLUMNS.items()), chance.randint(len(columns) < 2, 2))
    if chance.random() < 0.4:
        chance.shuffle(columns)
    start, between, end = chance.choice(TABLE_STYLES)
    rows = [[f"{{={headings}}}" for headings, _ in columns]] * (chance.random() < 0.7)
    lines = [start + between.join(row) + end for row in rows]
    if lines and start.startswith("|"):
        lines.append("|" + "---|" * len(columns))
    row = start + between.join(slot for _, slot in columns) + end
    return "\n".join(lines + [row] * chance.randint(1, 6))


def _signature(chance: random.Random) -> str:
    details = (
        OTHER_COLUMNS["Role|Title|Position"],
        chance.choice(("{company}", "{company:legal}", "{organization}")),
        chance.choice(("{city}", "{city}, {country}", "{#number} {road}, {city}, {state:abbr}")),
        "{#phone}",
        "{#email}",
    )
    between = chance.choice(("\n", "\n", "\n", " | ", " - "))
    lines = ["{private}", *(line for line in details if chance.random() < 0.6)]
    return f"{SIGN_OFFS}\n" * (chance.random() < 0.7) + between.join(lines)


def _foreign(chance: random.Random) -> str:
    first, size = chance.choice(SCRIPTS)
    words = [
        "".join(chr(first + chance.randrange(size)) for _ in range(chance.randint(1, 9)))
        for _ in range(chance.randint(2, 12))
    ]
    words = [word.title() if chance.random() < 0.2 else word for word in words]
    return " ".join([words[0].title(), *words[1:]]) + chance.choice(("", ".", "!", "?"))
