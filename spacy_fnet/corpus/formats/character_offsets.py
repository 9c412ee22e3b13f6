"""Formats that give a text, and its mentions by their characters: Prodigy, doccano and others."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...errors import UserError
from ...io.packing import PARTIAL
from ...taxonomy.paths import as_path, deepest
from .base import CorpusFile, CorpusFormat, CorpusRecord, RawMention, field, is_span, parse_span

# doccano has renamed these from release to release, and people's own scripts use them too.
DOCCANO_FIELDS = ("label", "labels", "entities", "annotations", "mentions", "ents")
# Prodigy's interfaces that ask yes or no about one span, and show no other.
BINARY_VIEWS = ("ner", "spans", "binary", "classification")
REFUSING_ANSWERS = ("reject", "ignore")


def span_field(file: CorpusFile, names: Sequence[str]) -> str | None:
    """The first of these fields to hold spans, in any of the file's first objects."""
    for name in names:
        if any(map(is_span, file.items(name))):
            return name
    return None


def text_of(record: Any, file: CorpusFile) -> str:
    """The field that the user named, or else "text" or what some doccano releases call it."""
    name = file.options.text_field or "text"
    if isinstance(record, dict) and name not in record:
        if isinstance(record.get("data"), str):
            return record["data"]
        raise UserError(f'no field "{name}" among {list(record)}. Name one with --text-field.')
    return field(record, name, str)


def listed_spans(record: Any, name: str) -> list[Any]:
    return field(record, name, list) if record.get(name) else []


def says_partial(record: Any) -> bool:
    """Whether it has the mark that `review` leaves. A CSV export holds that as text."""
    return str(record.get(PARTIAL)).lower() == "true"


def read_prodigy(file: CorpusFile) -> Iterator[CorpusRecord]:
    def parse(record: Any, line: int) -> CorpusRecord:
        text, spans = text_of(record, file), listed_spans(record, "spans")
        mentions = list(map(parse_span, spans))
        has_answers = any(isinstance(span, dict) and "answer" in span for span in spans)
        if has_answers:
            mentions = [
                m._replace(refusal=_refusal(s)) for m, s in zip(mentions, spans, strict=True)
            ]
        is_binary = record.get("_is_binary", record.get("_view_id") in BINARY_VIEWS or has_answers)
        return CorpusRecord(
            text, mentions, line, _refusal(record), partial=bool(is_binary) or says_partial(record)
        )

    return file.parse_objects(parse)


def _refusal(item: Any) -> str:
    answer = item.get("answer") if isinstance(item, dict) else None
    return f'answered "{answer}"' if answer in REFUSING_ANSWERS else ""


def read_doccano(file: CorpusFile) -> Iterator[CorpusRecord]:
    return read_span_field(file, span_field(file, DOCCANO_FIELDS) or DOCCANO_FIELDS[0])


def read_span_field(file: CorpusFile, name: str) -> Iterator[CorpusRecord]:
    def parse(record: Any, line: int) -> CorpusRecord:
        text = text_of(record, file)
        mentions = list(map(parse_span, listed_spans(record, name)))
        # With no list at all, nobody has marked this text.
        is_partial = record.get(name) in (None, "") or says_partial(record)
        return CorpusRecord(text, mentions, line, partial=is_partial)

    return file.parse_objects(parse)


def read_annotated(file: CorpusFile) -> Iterator[CorpusRecord]:
    def mention(ent: Any) -> RawMention:
        best = field(ent, "fine_type", str) if ent.get("fine_type") else None
        labels = annotated_types(
            best, field(ent, "fine_types", list) if ent.get("fine_types") else []
        )
        return parse_span({**ent, "labels": labels})

    def parse(record: Any, line: int) -> CorpusRecord:
        text, ents = text_of(record, file), listed_spans(record, "ents")
        return CorpusRecord(
            text, [mention(e) if type(e) is dict else parse_span(e) for e in ents], line
        )

    return file.parse_objects(parse)


def annotated_types(best: str | None, listed: Sequence[Any]) -> list[str]:
    """Where `fine_type` is not among the deepest `fine_types`, a person has corrected it."""
    if not best:
        return []
    paths = deepest(map(str, listed))
    return paths if as_path(best) in paths else [best]


def read_classic(file: CorpusFile) -> Iterator[CorpusRecord]:
    def parse(pair: Any, line: int) -> CorpusRecord:
        if not _is_classic(pair):
            raise UserError(f'expected [text, {{"entities": [...]}}], found {pair!r:.80}.')
        mentions = list(map(parse_span, listed_spans(pair[1], "entities")))
        return CorpusRecord(pair[0], mentions, line, partial="entities" not in pair[1])

    return file.parse_objects(parse, unwrap=_classic_pairs)


def _classic_pairs(value: Any) -> list[Any]:
    """NER Annotator wraps the list in an object, and leaves null for a skipped text."""
    if isinstance(value, dict) and isinstance(value.get("annotations"), list):
        return [["", {}] if pair is None else pair for pair in value["annotations"]]
    return [value]


def _is_classic(pair: Any) -> bool:
    return isinstance(pair, list) and list(map(type, pair)) == [str, dict]


ANNOTATED = CorpusFormat(
    'what `spacy-fnet annotate` writes: "text", and "ents" that have a "fine_type"',
    lambda file: any(isinstance(ent, dict) and "fine_type" in ent for ent in file.items("ents")),
    read_annotated,
)
PRODIGY = CorpusFormat(
    'objects with "text" and "spans"',
    lambda file: bool(span_field(file, ["spans"])),
    read_prodigy,
)
DOCCANO = CorpusFormat(
    'objects with "text", and spans in "label" or "entities"',
    lambda file: bool(span_field(file, DOCCANO_FIELDS)),
    read_doccano,
)
CLASSIC = CorpusFormat(
    'a list of [text, {"entities": [[start, end, label]]}]',
    lambda file: any(_is_classic(p) for value in file.sample for p in _classic_pairs(value)),
    read_classic,
)
