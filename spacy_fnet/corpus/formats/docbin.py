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
    groups = file.options.tag_columns
    # In a file that `annotate` wrote, the label of an untyped entity is no type.
    is_typed = any(_stored(ent, "fine_type") for doc in _docs(file) for ent in doc.ents)
    for number, doc in enumerate(_docs(file), 1):
        keys = [key for key in groups if key in doc.spans]
        if not groups and (GOLD_KEY in doc.spans or SPANCAT_KEY in doc.spans and not doc.ents):
            keys = [GOLD_KEY if GOLD_KEY in doc.spans else SPANCAT_KEY]
        if keys or groups:
            spans = [span for key in keys for span in doc.spans[key]]
            labels = [[span.label_] for span in spans]
            partial = is_partial(doc) or not keys
        else:
            spans = list(doc.ents)
            labels = [
                annotated_types(_stored(ent, "fine_type"), _stored(ent, "fine_types") or [])
                if is_typed
                else [ent.label_]
                for ent in spans
            ]
            partial = not doc.has_annotation("ENT_IOB", require_complete=True)
        mentions = [
            RawMention(span.start, span.end, own) for span, own in zip(spans, labels, strict=True)
        ]
        words, spaces = [token.text for token in doc], bytes(doc.to_array("SPACY").tolist())
        yield CorpusRecord(words, mentions, number, partial=partial, spaces=spaces)


def _docs(file: CorpusFile) -> Iterator[Doc]:
    return read_docs(file.path, Vocab())


def _stored(span: Span, extension: str) -> Any:
    return span.doc.user_data.get(("._.", extension, span.start_char, span.end_char))


DOCBIN = CorpusFormat(
    f"a DocBin whose name ends in {SUFFIX}", lambda file: file.path.suffix == SUFFIX, read_docbin
)
