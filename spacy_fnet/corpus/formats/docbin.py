"""spaCy's own `.spacy` files, with their mentions in `doc.ents` or in a span group."""

from collections.abc import Iterator
from typing import Any

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...annotations import GOLD_KEY, is_partial
from ...io.shards import SUFFIX, read_docs
from .base import CorpusFile, CorpusFormat, CorpusRecord, RawMention
from .character_offsets import annotated_types

SPANCAT_KEY = "sc"


def read_docbin(file: CorpusFile) -> Iterator[CorpusRecord]:
    named = file.options.tag_columns
    # In a file that `annotate` wrote, the label of an untyped entity is no type.
    is_typed = any(_stored(ent, "fine_type") for doc in _docs(file) for ent in doc.ents)
    for number, doc in enumerate(_docs(file), 1):
        usual = [GOLD_KEY] if doc.ents else [GOLD_KEY, SPANCAT_KEY]
        keys = [key for key in named or usual if key in doc.spans][: None if named else 1]
        if keys or named:
            labelled = [(span, [span.label_]) for key in keys for span in doc.spans[key]]
            partial = is_partial(doc) or not keys
        else:
            labelled = [(ent, _fine_types(ent) if is_typed else [ent.label_]) for ent in doc.ents]
            partial = not doc.has_annotation("ENT_IOB", require_complete=True)
        # A span group has a span for each of a mention's types.
        labels: dict[tuple[int, int], list[str]] = {}
        for span, own in labelled:
            labels.setdefault((span.start, span.end), []).extend(own)
        mentions = [RawMention(*offsets, own) for offsets, own in labels.items()]
        words, spaces = [token.text for token in doc], bytes(bool(t.whitespace_) for t in doc)
        yield CorpusRecord(words, mentions, number, partial=partial, spaces=spaces)


def _fine_types(ent: Span) -> list[str]:
    return annotated_types(_stored(ent, "fine_type"), _stored(ent, "fine_types") or [])


def _docs(file: CorpusFile) -> Iterator[Doc]:
    return read_docs(file.path, Vocab())


def _stored(span: Span, extension: str) -> Any:
    data: dict[Any, Any] = span.doc.user_data
    return data.get(("._.", extension, span.start_char, span.end_char))


DOCBIN = CorpusFormat(
    f"a DocBin whose name ends in {SUFFIX}", lambda file: file.path.suffix == SUFFIX, read_docbin
)
