"""Fine types drawn by displaCy, coloured by their top-level type."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from html import escape
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from markupsafe import Markup
from spacy.displacy.render import EntityRenderer
from spacy.tokens import Doc, Span

from ..pipeline.extensions import TypeExtensions
from ..taxonomy.paths import lineage
from .overlaps import Underline, render_overlaps
from .page import render_page

HUES = {
    "person": 265,
    "organization": 185,
    "location": 28,
    "building": 52,
    "product": 105,
    "event": 350,
    "art": 310,
    "other": 220,
}
UNTYPED_COLOUR = "#e8eaed"


class Highlight(NamedTuple):
    start: int
    end: int
    fine_type: str | None
    label: str  # Shown where there is no fine type.


class NotebookHtml(str):
    """A string that notebooks show as a picture."""

    def _repr_html_(self) -> str:
        return f'<div class="tex2jax_ignore mathjax_ignore">{self}</div>'


def render(
    docs: Doc | Span | Iterable[Doc | Span],
    *,
    spans_key: str | None = None,
    page: bool = False,
    colors: Mapping[str, str] | None = None,
) -> NotebookHtml:
    """HTML that shows the fine types of `doc.ents`, or of the span group `spans_key`.

    `page` gives a whole page. `colors` maps types to CSS colours, which their subtypes inherit.
    """
    TypeExtensions().register()  # Docs read from disk may be all that the program has of spaCy.
    figures = []
    for item in [docs] if isinstance(docs, Doc | Span | str) else docs:
        if not isinstance(item, Doc | Span):
            raise TypeError(f"render takes docs, not {type(item).__name__}: render(nlp(text)).")
        whole = item[:]
        spans = item.ents if spans_key is None else whole.doc.spans[spans_key]
        shift = whole.start_char if len(whole) else 0
        highlights = [
            Highlight(span.start_char - shift, span.end_char - shift, span._.fine_type, span.label_)
            for span in spans
            if whole.start <= span.start < span.end <= whole.end
        ]
        figures.append(render_text(item.text, highlights, colors, whole.vocab.writing_system))
    content = "\n".join(figures)
    return NotebookHtml(render_page("texts.html", content=Markup(content)) if page else content)


def render_text(
    text: str,
    highlights: Sequence[Highlight],
    colors: Mapping[str, str] | None = None,
    writing_system: Mapping[str, str] | None = None,
) -> str:
    highlights = sorted(highlights, key=lambda each: (each.start, each.end))
    chosen = {lineage(path)[-1]: colour for path, colour in (colors or {}).items()}
    # displaCy escapes the text, but neither labels nor colours.
    underlines = [
        Underline(start, end, escape(fine_type or label), escape(_colour(fine_type, chosen)))
        for start, end, fine_type, label in highlights
    ]
    direction = (writing_system or {}).get("direction", "ltr")
    if any(first.end > second.start for first, second in pairwise(underlines)):
        return render_overlaps(text, underlines, direction)
    ents = [
        {"start": start, "end": end, "label": label, "params": {"bg": colour}}
        for start, end, label, colour in underlines
    ]
    return _entity_renderer(direction).render_ents(text, ents, None)


@cache
def _entity_renderer(direction: str) -> EntityRenderer:
    renderer = EntityRenderer()
    renderer.direction = direction
    return renderer


def _colour(fine_type: str | None, chosen: Mapping[str, str]) -> str:
    if not fine_type:
        return UNTYPED_COLOUR
    paths = lineage(fine_type)
    top = paths[0][1:].lower()
    default = f"hsl({HUES.get(top, crc32(top.encode()) % 360)}, 85%, 85%)"
    return next((chosen[path] for path in reversed(paths) if path in chosen), default)
