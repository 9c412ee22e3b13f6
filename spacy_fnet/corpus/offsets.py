"""Checking that a mention's character offsets fit its text, and repairing those that don't."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate

from .formats.base import RawMention

BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")
# How much each character counts for in the programs that don't count as Python does.
COUNTS: dict[str, Callable[[str], int]] = {
    "UTF-16 units, as in JavaScript": lambda character: 1 + (character > "\uffff"),
    "a Windows line end as one character": lambda character: character != "\r",
    "each line end as two characters": lambda character: 1 + (character == "\n"),
    "UTF-8 bytes": lambda character: len(character.encode()),
}


def repair_offsets(text: str, mentions: list[RawMention]) -> tuple[list[RawMention], str]:
    """The mentions as Python counts them and, if that differs, what the file had counted."""
    # Without their texts, only word boundaries show a miscount, so only the usual one is tried.
    are_quoted = all(mention.text is not None for mention in mentions)
    tried = list(COUNTS) if are_quoted else list(COUNTS)[: bool(BEYOND_16_BITS.search(text))]
    if not tried or all(_fits(text, mention) for mention in mentions):
        return mentions, ""
    for name in tried:
        offsets = accumulate(map(COUNTS[name], text), initial=0)
        place = {offset: index for index, offset in enumerate(offsets)}
        moved = [
            m._replace(start=place.get(m.start, -1), end=place.get(m.end, -1)) for m in mentions
        ]
        if all(_fits(text, mention) for mention in moved):
            return moved, name
    return mentions, ""


def has_its_text(content: Sequence[str], mention: RawMention) -> bool:
    """White space and case aside. Label Studio writes a line break as a backslash and an n."""
    if mention.text is None:
        return True
    found = _letters("".join(content[mention.start : mention.end]))
    return found in (_letters(mention.text), _letters(mention.text.replace("\\n", "")))


def cuts_word(text: str, offset: int) -> bool:
    """Not in "Exxon|Mobil", nor in a script without case, where spaces may not part the words."""
    if not 0 < offset < len(text):
        return False
    before, after = text[offset - 1 : offset + 1]
    return after.islower() and (before.islower() or before.isupper())


def _fits(text: str, mention: RawMention) -> bool:
    start, end = mention.start, mention.end
    if not 0 <= start < end <= len(text):
        return False
    if mention.text is not None:
        return has_its_text(text, mention)
    is_trimmed = not (text[start].isspace() or text[end - 1].isspace())
    return is_trimmed and not cuts_word(text, start) and not cuts_word(text, end)


def _letters(text: str) -> str:
    return "".join(text.casefold().split())
