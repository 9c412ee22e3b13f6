"""Writing the DocBin format, with the same result as DocBin and many times faster.

DocBin reads nine strings from every token, and builds two msgpack codecs for every doc's spans,
each of which searches all installed entry points.
"""

import struct
import zlib
from array import array
from typing import Any

import numpy
from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SENT_START, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc
from srsly import msgpack

from ..annotations import GOLD_KEY, PARTIAL
from .typed import TypedText

# As in SpanGroup.to_bytes: id, kb_id, label, start, end, start_char, end_char.
SPAN = struct.Struct(">QQQllll")
# SENT_START as signed bytes.
STARTS, CONTINUES, UNKNOWN = b"\x01", b"\xff", b"\x00"
FLAGS = {unknown: {"has_unknown_spaces": unknown} for unknown in (False, True)}


class StringIds(dict[str, int]):
    def __missing__(self, string: str) -> int:
        self[string] = get_string_id(string)
        return self[string]


class Shard:
    """Collects words, sentence starts, entities and span groups for one DocBin file."""

    def __init__(self) -> None:
        self._words = array("Q")
        self._spaces = bytearray()
        self._sentence_starts = bytearray()
        # The two entity columns of each doc that has them, by its first token's place.
        self._entities: dict[int, numpy.ndarray] = {}
        self._docs: list[tuple[int, dict[str, bool], dict[str, float], bytes]] = []
        self._ids = StringIds()
        self._strings: dict[int, str] = {0: ""}
        self._pack = msgpack.Packer(use_bin_type=True).pack

    @property
    def token_count(self) -> int:
        return len(self._words)

    def add(self, doc: Doc | TypedText) -> None:
        if isinstance(doc, Doc):
            self._add_doc(doc)
        else:
            self._add_typed_text(doc)

    def _add_doc(self, doc: Doc) -> None:
        table = doc.to_array([ORTH, SPACY, SENT_START, ENT_IOB, ENT_TYPE])
        ids = set(table[:, 0].tolist())
        if table[:, 3].any():
            self._entities[self.token_count] = table[:, 3:].copy()
            ids.update(table[:, 4].tolist())
        self._words.frombytes(table[:, 0].tobytes())
        self._spaces += table[:, 1].astype("int8").tobytes()
        self._sentence_starts += table[:, 2].astype("int8").tobytes()
        groups: dict[bytes, list[str]] = {}
        for key, group in doc.spans.items():
            spans = [
                (span.id, span.kb_id, span.label, span.start, span.end)
                + (span.start_char, span.end_char)
                for span in group
            ]
            ids.update(*(span[:3] for span in spans))
            groups.setdefault(self._pack_group(group.name, group.attrs, spans), []).append(key)
        strings = doc.vocab.strings
        for key in ids:
            if key not in self._strings and key in strings:
                self._strings[key] = strings[key]
        flags = FLAGS[doc.has_unknown_spaces]
        self._docs.append((len(doc), flags, doc.cats, self._pack(groups or [])))

    def _add_typed_text(self, text: TypedText) -> None:
        words, spaces, mentions, is_sentence, partial = text
        ids = self._ids
        self._words.fromlist(list(map(ids.__getitem__, words)))
        self._spaces += spaces
        self._sentence_starts += STARTS + (CONTINUES if is_sentence else UNKNOWN) * (len(words) - 1)
        spans = []
        place = start_char = 0
        for (start, end), paths in sorted(mentions.items()):
            start_char += len("".join(words[place:start])) + spaces.count(1, place, start)
            end_char = start_char + len("".join(words[start:end])) + spaces.count(1, start, end - 1)
            place = start
            for path in paths:
                spans.append((0, 0, ids[path], start, end, start_char, end_char))
        group = self._pack_group(GOLD_KEY, {PARTIAL: True} if partial else {}, spans)
        self._docs.append((len(words), FLAGS[False], {}, self._pack({group: [GOLD_KEY]})))

    def _pack_group(self, name: str, attrs: dict[str, Any], spans: list[Any]) -> bytes:
        packed = [SPAN.pack(*span) for span in spans]
        return self._pack({"name": name, "attrs": attrs, "spans": packed})

    def to_bytes(self) -> bytes:
        attrs = [ORTH, SENT_START, ENT_IOB, ENT_TYPE] if self._entities else [ORTH, SENT_START]
        table = numpy.zeros((self.token_count, len(attrs)), dtype="uint64")
        table[:, 0] = self._words
        table[:, 1] = numpy.frombuffer(self._sentence_starts, dtype="int8")
        for start, columns in self._entities.items():
            table[start : start + len(columns), 2:] = columns
        lengths, flags, cats, span_groups = ([doc[i] for doc in self._docs] for i in range(4))
        message = {
            "version": "0.1",
            "attrs": attrs,
            "tokens": table.tobytes(),
            "spaces": bytes(self._spaces),
            "lengths": numpy.array(lengths, dtype="int32").tobytes(),
            "strings": sorted({*self._ids, *self._strings.values()}),
            "cats": cats,
            "flags": flags,
            "span_groups": span_groups,
        }
        return zlib.compress(self._pack(message), level=1)
