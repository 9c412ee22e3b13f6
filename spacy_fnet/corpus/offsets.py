"""Checking that a mention's character offsets fit its text, and repairing those that don't."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from unicodedata import normalize

from .formats.base import RawMention

ACCENT = re.compile("[\u0300-\u036f]")
# Other ways of counting: the characters that each concerns, and how much such a one counts for.
COUNTS: dict[str, tuple[re.Pattern[str], Callable[[str], int]]] = {
    "UTF-16 units, as in JavaScript": (re.compile("[\U00010000-\U0010ffff]"), lambda _: 2),
    "a letter and its accent as one character": (ACCENT, lambda _: 0),
    "a Windows line end as one character": (re.compile("\r"), lambda _: 0),
    "each line end as two characters": (re.compile("\n"), lambda _: 2),
    "UTF-8 bytes": (re.compile("[^\x00-\x7f]"), lambda character: len(character.encode())),
}
# Without the mentions' texts, only word boundaries show a miscount, so only these few are tried.
LIKELY_COUNTS = list(COUNTS)[:3]


def repair_offsets(text: str, mentions: list[RawMention]) -> tuple[list[RawMention], str]:
    """The mentions as Python counts them and, if that differs, what the file had counted."""
    if text.isascii() and "\n" not in text:
        return mentions, ""
    are_quoted = all(mention.text is not None for mention in mentions)
    tried = [
        name for name in (COUNTS if are_quoted else LIKELY_COUNTS) if COUNTS[name][0].search(text)
    ]
    if not tried or all(_fits(text, mention) for mention in mentions):
        return mentions, ""
    for name in tried:
        concerns, count = COUNTS[name]
        offsets = accumulate(
            (count(each) if concerns.match(each) else 1 for each in text), initial=0
        )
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


def cuts_words(text: str, mention: RawMention) -> bool:
    """Not in "Exxon|Mobil", nor in a script without case, where spaces may not part the words."""
    for offset in mention[:2]:
        if 0 < offset < len(text) and text[offset - 1].lower() != text[offset - 1].upper():
            after = text[offset]
            if after.islower() or after > "\x7f" and ACCENT.match(after):
                return True
    return False


def seem_shifted(text: str, cutting: list[RawMention], mention_count: int) -> bool:
    """Whether the mentions that cut words are too many, or a lone one fits a count of tokens."""
    if len(cutting) == mention_count == 1:
        start, end = cutting[0][:2]
        return end - start <= 3 and end <= len(text.split())
    # Two mentions that meet inside a word, as in "5 pm|near", make one cut between them.
    edges = {offset for mention in cutting for offset in mention[:2]}
    cuts = sum(cuts_words(text, RawMention(edge, edge, ())) for edge in edges)
    return cuts > 1 and len(cutting) > mention_count / 2


def _fits(text: str, mention: RawMention) -> bool:
    start, end = mention.start, mention.end
    if not 0 <= start < end <= len(text):
        return False
    if mention.text is not None:
        return has_its_text(text, mention)
    is_trimmed = not (text[start].isspace() or text[end - 1].isspace())
    return is_trimmed and not cuts_words(text, mention)


def _letters(text: str) -> str:
    return "".join(normalize("NFC", text).casefold().split())
