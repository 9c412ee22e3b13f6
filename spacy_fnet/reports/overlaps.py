"""Overlapping spans in displaCy's style. Its own layout takes quadratic time, and draws a chain
of overlaps as an endless staircase."""

import re
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from itertools import count, pairwise
from typing import NamedTuple

from spacy.displacy.templates import TPL_SPAN, TPL_SPAN_SLICE, TPL_SPAN_START, TPL_SPANS

# Below this many rows, only a span's first word is marked, or the page would grow quadratically.
MAX_ROWS = 8
# In pixels, as in displaCy.
FIRST_ROW, ROW_HEIGHT, LABEL_HEIGHT = 40, 17, 20


class Underline(NamedTuple):
    start: int
    end: int
    label: str  # This and the colour are escaped already.
    colour: str


def render_overlaps(text: str, underlines: Sequence[Underline], direction: str) -> str:
    """Each span is underlined in the highest row that is free at its start."""
    starting = defaultdict(list)
    for underline in sorted(underlines, key=lambda each: each.start - each.end):
        starting[underline.start].append(underline)
    words = (match.start() for match in re.finditer(r"\S+", text))
    cuts = sorted({0, len(text), *words, *starting, *(each.end for each in underlines)})
    rows: dict[int, Underline] = {}
    markup = []
    for start, end in pairwise(cuts):
        rows = {row: each for row, each in rows.items() if each.end > start and row < MAX_ROWS}
        free = (row for row in count() if row not in rows)
        new = dict(zip(free, starting.get(start, ()), strict=False))
        rows |= new
        word = escape(text[start:end])
        if new or (rows and not word.isspace()):
            word = TPL_SPAN.format(
                text=word,
                span_slices=_fill(TPL_SPAN_SLICE, rows),
                span_starts=_fill(TPL_SPAN_START, new),
                total_height=FIRST_ROW + LABEL_HEIGHT + ROW_HEIGHT * max(rows),
            )
        markup.append(word)
    return TPL_SPANS.format(content="".join(markup), dir=direction)


def _fill(template: str, rows: dict[int, Underline]) -> str:
    return "".join(
        template.format(
            bg=each.colour, top_offset=FIRST_ROW + ROW_HEIGHT * row, label=each.label, kb_link=""
        )
        for row, each in rows.items()
    )
