"""Where one document ends and the next starts in plain text."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise

SAMPLE_LINES = 100
WRAP_WIDTHS = range(50, 133)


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
