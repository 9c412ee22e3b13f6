"""Where a sentence ends, for text that no parser has read.

It ends at a blank line, or after a stop and the quotation marks and brackets that close with it.
`ends_sentence` holds the exceptions. Code that scans arrays finds the `STOPS` and then asks it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count

# Chinese and Japanese put no space after a stop.
UNSPACED_STOPS = "。！？"
STOPS = frozenset(".!?।؟" + UNSPACED_STOPS)
CLOSERS = frozenset("\"'”’»)]」』") | STOPS
BLANK_LINE = re.compile(r"\n\s*\n")
# An initial, letters between full stops, or a common short form.
ABBREVIATION = re.compile(
    r"[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]"
    r"|Mrs?|Ms|Dr|Prof|Jr|Sr|St|Mt|Ft|Gen|Gov|Sen|Rep|Rev|Col|Lt|Sgt|Co|Corp|Inc|Ltd|vs?"
)

_STOP, _CLOSER = (f"[{re.escape(''.join(sorted(marks)))}]" for marks in (STOPS, CLOSERS))
_STOP_IN_TEXT = re.compile(rf"{_STOP}{_CLOSER}{{0,5}}\s|[{UNSPACED_STOPS}]{_CLOSER}*")
_LAST_WORD = re.compile(r"[\w.]*\Z")


def ends_sentence(before: str, stop: str, after: str) -> bool:
    """Whether a stop between these two words ends its sentence.

    It does not in "St. Ives", in "Yahoo! said" or in '"Why?" she asked'.
    """
    if stop == ".":
        return not ABBREVIATION.fullmatch(before)
    return not (stop in "!?" and after.islower())


def sentence_ends(words: Sequence[str], spaces: Sequence[int]) -> Iterator[int]:
    """The index of the word after each sentence but the last. An index may come twice."""
    for stop in compress(count(), map(STOPS.__contains__, words)):
        end = stop + 1
        while end < len(words) and words[end] in CLOSERS and not spaces[end - 1]:
            end += 1
        before = words[stop - 1] if stop else ""
        if end < len(words) and ends_sentence(before, words[stop], words[end]):
            yield end


def last_sentence_end(text: str, start: int, end: int) -> int | None:
    """The offset after the last paragraph, or else sentence, that ends in `text[start:end]`."""
    if blank_lines := list(BLANK_LINE.finditer(text, start, end)):
        return blank_lines[-1].end()
    for found in reversed(list(_STOP_IN_TEXT.finditer(text, start, end))):
        stop = found.start()
        before = _LAST_WORD.search(text, max(stop - 20, 0), stop)
        after = text[found.end() : found.end() + 1]
        if ends_sentence(before[0] if before else "", text[stop], after):
            return found.end()
    return None
