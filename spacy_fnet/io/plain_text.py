"""Cutting plain text into documents, and a long document into chunks."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise

from .sentences import last_sentence_end

SAMPLE_LINES = 100
WRAP_WIDTHS = range(50, 133)
# The greedy start makes a match end at the last white space.
TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def split_documents(lines: Iterable[str], unit: str | None) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of each line, paragraph or file.

    With no `unit`, it is the line, except in wrapped prose, where that would cut names in two.
    """
    lines = iter(lines)
    if unit is None:
        sample = list(islice(lines, SAMPLE_LINES))
        unit = "paragraph" if _is_wrapped([line.rstrip() for line in sample]) else "line"
        lines = chain(sample, lines)
    if unit == "file":
        yield 1, "".join(lines)
    elif unit == "line":
        yield from ((n, line.rstrip()) for n, line in enumerate(lines, 1) if line.strip())
    else:
        for filled, group in groupby(enumerate(lines, 1), lambda item: bool(item[1].strip())):
            if filled:
                numbers, paragraph = zip(*group, strict=True)
                yield numbers[0], "".join(paragraph).rstrip()


def _is_wrapped(lines: list[str]) -> bool:
    """Whether many lines break in mid-sentence, just where the next word would not have fitted."""
    width = max(map(len, lines), default=0)
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    broken = sum(
        len(line) + len(following.split()[0]) >= 0.85 * width
        and line[-1] not in ".!?"
        and following.lstrip()[0].islower()
        for line, following in pairs
    )
    # Lower-case posts of even length look like that too, but end no sentence with a full stop.
    is_prose = any(line.endswith(".") for line in lines) and not all(map(str.islower, lines))
    return width in WRAP_WIDTHS and is_prose and broken >= max(1, len(pairs) / 3)


def split_text(text: str, limit: int) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of chunks of at most `limit` characters that add up to `text`.

    Each ends at a paragraph where one ends in its second half, or else a sentence, line or word.
    """
    start = 0
    while len(text) - start > limit:
        middle, end = start + limit // 2, start + limit
        words = TO_LAST_SPACE.match(text, start, end)
        end = (
            last_sentence_end(text, middle, end)
            or text.rfind("\n", middle, end) + 1
            or (words.end() if words else end)
        )
        yield start, text[start:end]
        start = end
    yield start, text[start:]
