"""A record as one doc or, if its text is longer than the pipeline takes, as several."""

from bisect import bisect_right
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..annotations import GOLD_KEY
from ..errors import UserError
from ..io.plain_text import split_text
from ..io.texts import TextRecord
from .mentions import EntityDict, JobSettings, given_mentions

# The span group with all of a record's own mentions, some of which `doc.ents` may have no room for.
MENTIONS_KEY = "mentions"
UNLABELLED = "ENTITY"


@dataclass
class Chunk:
    doc: Doc
    offset: int = 0
    given: list[tuple[int, EntityDict]] | None = None  # Each with its place in the record's list.
    saved_ents: tuple[Span, ...] = ()  # Those that a doc from a .spacy file came with.
    ents: dict[tuple[int, int], EntityDict] = field(default_factory=dict)  # The results, by order.

    def given_spans(self) -> list[Span]:
        """A mention that splits a token is typed as if it took all of it."""
        if not self.given:
            return []
        starts = self.doc.to_array("IDX").tolist()
        spans = []
        for _, mention in self.given:
            first = bisect_right(starts, mention["start"] - self.offset) - 1
            end = bisect_right(starts, mention["end"] - 1 - self.offset)
            token = self.doc[first]
            if first + 1 < end and token.idx + len(token) <= mention["start"] - self.offset:
                first += 1  # It starts with the space after a word.
            label = mention.get("label")
            spans.append(Span(self.doc, first, end, label if isinstance(label, str) else ""))
        return spans

    def store(self, spans: list[Span], top_types: list[str | None]) -> None:
        """Put the given mentions on the doc, in place of any that the pipeline found."""
        labelled = [
            Span(self.doc, span.start, span.end, span.label or top_type or UNLABELLED)
            for span, top_type in zip(spans, top_types, strict=True)
        ]
        self.doc.set_ents(list(self.saved_ents) or filter_spans(labelled))
        if MENTIONS_KEY not in self.doc.spans:
            self.doc.spans[MENTIONS_KEY] = labelled


def make_chunks(
    record: TextRecord, nlp: Language, settings: JobSettings, spans_key: str | None
) -> list[Chunk]:
    if record.doc is not None:
        return [_from_saved_doc(Doc(nlp.vocab).from_bytes(record.doc), settings, spans_key)]
    text, mentions = record.text, given_mentions(record, settings)
    offsets = [offset for offset, _ in split_text(_masked(text, mentions, nlp), nlp.max_length)]
    chunks = [
        Chunk(nlp.make_doc(text[start:end]), start, None if mentions is None else [])
        for start, end in zip(offsets, [*offsets[1:], len(text)], strict=True)
    ]
    for number, mention in enumerate(mentions or ()):
        given = chunks[bisect_right(offsets, mention["start"]) - 1].given
        assert given is not None
        given.append((number, mention))
    return chunks


def _masked(text: str, mentions: list[EntityDict] | None, nlp: Language) -> str:
    """The text with no break inside a mention, at which it could be split."""
    if not mentions or len(text) <= nlp.max_length:
        return text
    characters = list(text)
    for mention in mentions:
        characters[mention["start"] : mention["end"]] = "X" * (mention["end"] - mention["start"])
    return "".join(characters)


def _from_saved_doc(doc: Doc, settings: JobSettings, spans_key: str | None) -> Chunk:
    if settings.find_mentions:
        doc.set_ents([], default="missing")
        return Chunk(doc)
    usual = (key for key in (spans_key, MENTIONS_KEY, GOLD_KEY) if key and key in doc.spans)
    key = settings.mentions_field or next(usual, "ents")
    if key != "ents" and key not in doc.spans:
        raise UserError(f"The doc has no span group {key!r}, only {list(doc.spans)}.")
    if key == "ents" and not doc.ents and not settings.mentions_field:
        return Chunk(doc)
    spans = [span for span in doc.spans.get(key, doc.ents) if len(span)]
    if key == GOLD_KEY:  # It has a span for each type of a mention.
        spans = [doc[start:end] for start, end in dict.fromkeys((s.start, s.end) for s in spans)]
    mentions = [
        {"start": span.start_char, "end": span.end_char, "text": None, "label": span.label_ or None}
        for span in spans
    ]
    return Chunk(doc, given=list(enumerate(mentions)), saved_ents=tuple(doc.ents))
