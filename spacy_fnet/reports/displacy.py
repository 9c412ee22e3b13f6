"""Fine types drawn by displaCy, coloured by their top-level type."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from html import escape
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from markupsafe import Markup
from spacy.displacy.render import EntityRenderer, SpanRenderer
from spacy.tokens import Doc, Span

from ..pipeline.extensions import register_extensions
from ..taxonomy.paths import lineage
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
# displaCy takes quadratic time to draw overlapping spans, so it gets about this many at once.
SPANS_AT_ONCE = 100


class Highlight(NamedTuple):
    start: int
    end: int
    fine_type: str | None
    label: str  # Shown where there is no fine type.


class Html(str):
    """A string that notebooks show as a picture."""

    def _repr_html_(self) -> str:
        return f'<div class="tex2jax_ignore mathjax_ignore">{self}</div>'


def render(
    docs: Doc | Span | Iterable[Doc | Span],
    *,
    spans_key: str | None = None,
    page: bool = False,
    colors: Mapping[str, str] | None = None,
) -> Html:
    """HTML that shows the fine types of `doc.ents`, or of the span group `spans_key`.

    `page` gives a whole page. `colors` maps types to CSS colours, which their subtypes inherit.
    """
    register_extensions()  # Docs read from disk may be all that the program has of spaCy.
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
    return Html(render_page("texts.html", content=Markup(content)) if page else content)


def render_text(
    text: str,
    highlights: Sequence[Highlight],
    colors: Mapping[str, str] | None = None,
    writing_system: Mapping[str, str] | None = None,
) -> str:
    highlights = sorted(highlights, key=lambda each: (each.start, each.end))
    chosen = {lineage(path)[-1]: colour for path, colour in (colors or {}).items()}
    # displaCy escapes the text, but neither labels nor colours.
    labels = [escape(each.fine_type or each.label) for each in highlights]
    colours = [escape(_colour(each.fine_type, chosen)) for each in highlights]
    direction = (writing_system or {}).get("direction", "ltr")
    if any(first.end > second.start for first, second in pairwise(highlights)):
        renderer = SpanRenderer({"colors": dict(zip(labels, colours, strict=True))})
        renderer.direction = direction
        return "".join(
            renderer.render_spans(tokens, spans, None)
            for tokens, spans in _passages(text, highlights, labels)
        )
    ents = [
        {"start": each.start, "end": each.end, "label": label, "params": {"bg": colour}}
        for each, label, colour in zip(highlights, labels, colours, strict=True)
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


def _passages(
    text: str, highlights: Sequence[Highlight], labels: Sequence[str]
) -> Iterator[tuple[list[str], list[dict]]]:
    """Runs of the text as displaCy's tokens and spans, cut where no highlight is open."""
    start = first = reach = 0
    for number, highlight in enumerate(highlights, 1):
        reach = max(reach, highlight.end)
        is_last = number == len(highlights)
        if is_last or (number - first >= SPANS_AT_ONCE and highlights[number].start >= reach):
            end = len(text) if is_last else highlights[number].start
            own = highlights[first:number]
            words = (start + match.start() for match in re.finditer(r"\S+", text[start:end]))
            edges = (edge for each in own for edge in (each.start, each.end))
            cuts = sorted({start, end, *words, *edges})
            index = {cut: position for position, cut in enumerate(cuts)}
            spans = [
                {"start_token": index[each.start], "end_token": index[each.end], "label": label}
                for each, label in zip(own, labels[first:number], strict=True)
            ]
            yield [text[left:right] for left, right in pairwise(cuts)], spans
            start, first = end, number
