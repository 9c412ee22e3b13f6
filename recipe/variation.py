"""More text from the same sentences: with other names and spellings, and in other layouts."""

import random
import re
from dataclasses import replace

import numpy as np

from .labelling import Sample
from .memory import PERSON
from .name_pools import NamePools
from .taxonomy import DATA, PATH, TREE, read_rows
from .templates import FORMS

WORDS = {kind: words.split("; ") for kind, words in read_rows(DATA / "words.txt")}
SWAPPED_SHARE = 0.75
# So often a person's full name gives way to a lone surname, as on a story's second mention.
SURNAME_SHARE = 0.2
# From this prominence on, the teacher may have typed a name by its fame and not by its context.
FAMOUS_FROM = 4
_CLOSED = {PATH[name] for name in ("country", "continent", "nationality", "language", "currency")}
NAME_MARKUP = (
    ("**", "**"),
    ("*", "*"),
    ("_", "_"),
    ("<b>", "</b>"),
    ("<strong>", "</strong>"),
    ("<em>", "</em>"),
    ('<a href="/wiki/page">', "</a>"),
    ('<span class="name">', "</span>"),
    ("[", "](https://example.org/news/today)"),
    ("[", '](https://en.wikipedia.org/wiki/Main_Page "more")'),
    ("[[", "]]"),
)
LINE_MARKUP = (
    *((start, "") for start in ("- ", "* ", "• ", "1. ", "## ", "> ", "Subject: ", "RE: ", "✅ ")),
    *((f"<{tag}>", f"</{tag}>") for tag in ("p", "li", "td", "h2", "title")),
    ('{"text": "', '"}'),
    ("| ", " |"),
)
ENDINGS = (*"✈❤😂🙏🔥👍🎉★→™", "✈️", "❤️", "🇵🇹", " @TeamPanda", " @jo_k", " :)")


def swap_names(sample: Sample, pools: NamePools) -> Sample:
    """Other names of the same types. A made-up name gets only what the context says, so that the
    student learns no calling from the look of a name.
    """
    chance, parts, types = pools.chance, list(sample.parts), sample.types.copy()
    for row, name in enumerate(sample.parts[1::2]):
        best = int(types[row].argmax())
        path, is_famous = TREE.labels[best], sample.prominences[row] >= FAMOUS_FROM
        if chance.random() > SWAPPED_SHARE or name.islower() or path == PATH["other"]:
            continue
        if path.startswith(PERSON):
            if not is_famous and (" " not in name or path == PERSON or chance.random() < 0.7):
                is_full = " " in name and chance.random() > SURNAME_SHARE
                new = pools.invented(PERSON) if is_full else pools.surname()
                parts[2 * row + 1], types[row] = new, sample.context[row]
            elif " " in name and path != PERSON and types[row, best] > 0.6:
                parts[2 * row + 1] = pools.real(path, 0.4, FORMS["full"])
        elif types[row, best] > 0.6:
            form = "acronym" if name.isupper() and name.isalpha() else None
            if path == PATH["nationality"]:
                form = "plural" if FORMS["plural"].fullmatch(name) else "adjective"
            if form or path in _CLOSED or chance.random() < 0.6:
                famous = 0.9 if path in _CLOSED else 0.4
                parts[2 * row + 1] = pools.real(path, famous, FORMS.get(form or "spelt"))
            else:
                parts[2 * row + 1] = pools.invented(path)
                types[row] = _without_industry(types[row])
    return replace(sample, parts=parts, types=types)


def _without_industry(types: np.ndarray) -> np.ndarray:
    """The sentence may or may not have shown a company's industry."""
    company = TREE.index[PATH["company"]]
    moved = types * (TREE.parent == company) * 0.6
    types = types - moved
    types[company] += moved.sum()
    return types


def _vary_words(parts: list[str], chance: random.Random) -> None:
    """Misspell, shorten or capitalise an ordinary word: an odd word is not always a name."""
    place, draw = chance.randrange(0, len(parts), 2), chance.random()
    words = list(re.finditer(r"(?<= )[a-z]{4,}\b", parts[place]))
    if draw > 0.14 or not words:
        return
    match = chance.choice(words)
    word, cut = match[0], chance.randrange(1, len(match[0]) - 1)
    if draw < 0.04:
        word = word[0] + re.sub("[aeiou]", "", word[1:])
    elif draw < 0.07:
        word = word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :]
    elif draw < 0.09:
        word = word[:cut] + chance.choice(("", word[cut] * 2)) + word[cut + 1 :]
    else:
        word = word.upper() if draw < 0.1 else word.title()
    parts[place] = parts[place][: match.start()] + word + parts[place][match.end() :]


def vary_layout(sample: Sample, chance: random.Random) -> Sample:
    parts, draw = list(sample.parts), chance.random()
    _vary_words(parts, chance)
    if chance.random() < 0.15:
        parts[-1] = parts[-1].removesuffix(".")
    if sample.source in ("chat", "dialogue") and chance.random() < 0.3:
        parts[1::2] = [name.lower() for name in parts[1::2]]
    if draw < 0.05 and "\n" not in "".join(parts):
        parts = _wrapped(parts, chance.randint(55, 90))
    elif draw < 0.09:
        for place in range(1, len(parts), 2):
            if chance.random() < 0.6:
                before, after = chance.choice(NAME_MARKUP)
                parts[place - 1] += before
                parts[place + 1] = after + parts[place + 1]
    elif draw < 0.13:
        before, after = chance.choice(LINE_MARKUP)
        parts[0] = before + parts[0]
        parts[-1] += after
    elif draw < (0.35 if sample.source == "chat" else 0.14):
        place = chance.randrange(2, len(parts), 2) if len(parts) > 1 else 0
        ending = chance.choice((*ENDINGS, *[f" {chance.choice(WORDS['hashtag'])}"] * 4))
        parts[place] = ending + (parts[place] if place else f" {parts[place]}")
    elif draw > 0.99:
        parts[::2] = [
            re.sub(" ", lambda _: chance.choice(" " * 5 + "\t") + " ", own, count=1)
            for own in parts[::2]
        ]
    return replace(sample, parts=parts)


def _wrapped(parts: list[str], width: int) -> list[str]:
    """Lines broken as in plain-text mail, inside a name as readily as anywhere."""
    column, wrapped = 0, []
    for part in parts:
        words = re.split("( )", part)
        for place, word in enumerate(words):
            column += len(word)
            if word == " " and column > width:
                words[place], column = "\n", 0
        wrapped.append("".join(words))
    return wrapped
