"""Writing and reading the DocBin format, with the same result as DocBin and many times faster.

DocBin reads nine strings from every token, and builds two msgpack codecs for every doc's spans,
each of which searches all installed entry points.
"""

import struct
import zlib
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy
from spacy.attrs import IDS, ORTH, SENT_START, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.tokens.doc import DOCBIN_ALL_ATTRS
from spacy.vocab import Vocab
from srsly import msgpack, msgpack_loads

# The span group that holds a corpus's types.
GOLD_KEY = "fine_types"
# An attribute of that group: true where the text may hold unmarked entities.
PARTIAL = "partial"

# As in SpanGroup.to_bytes: id, kb_id, label, start, end, start_char, end_char.
SPAN = struct.Struct(">QQQllll")
# SENT_START as signed bytes.
STARTS, CONTINUES, UNKNOWN = b"\x01", b"\xff", b"\x00"
FLAGS = {unknown: {"has_unknown_spaces": unknown} for unknown in (False, True)}
# The other columns of a DocBin, each stored only if some token has it. NORM is the first.
ANNOTATIONS = [IDS[name] for name in DOCBIN_ALL_ATTRS if name not in ("ORTH", "SENT_START")]
ANNOTATIONS.sort(key=lambda attr: attr != IDS["NORM"])


# The deepest types of each mention, by token offsets.
TypesBySpan = dict[tuple[int, int], tuple[str, ...]]


class TypedText(NamedTuple):
    """One doc of a corpus, checked and ready to write. It is far cheaper to make than a Doc."""

    words: list[str]
    spaces: bytes  # 1 where a space follows the word.
    mentions: TypesBySpan
    is_sentence: bool
    partial: bool  # Whether the text may hold entities that are not marked.


class StringIds(dict[str, int]):
    def __missing__(self, string: str) -> int:
        self[string] = get_string_id(string)
        return self[string]


class Packer:
    """Collects docs, with all that a DocBin can hold of them, for one file."""

    def __init__(self) -> None:
        self._words = array("Q")
        self._spaces = bytearray()
        self._sentence_starts = bytearray()
        # For each annotated doc: its first token, which ANNOTATIONS it has, and their values.
        self._annotations: list[tuple[int, numpy.ndarray, numpy.ndarray]] = []
        self._user_data: dict[int, bytes] = {}
        self._default_norms: dict[int, int] = {}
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
        table = doc.to_array([ORTH, SPACY, SENT_START, *ANNOTATIONS])
        words, annotations = table[:, 0].tolist(), table[:, 3:]
        ids = set(words)
        # A token that has no norm of its own reports its word's, which the reader's vocab has too.
        norms = self._default_norms
        for word in ids.difference(norms):
            norms[word] = doc.vocab[word].norm
        if annotations[:, 0].tolist() == list(map(norms.__getitem__, words)):
            annotations[:, 0] = 0
        if numpy.count_nonzero(annotations):
            (used,) = numpy.nonzero(annotations.any(axis=0))
            values = annotations[:, used]
            self._annotations.append((self.token_count, used, values))
            ids.update(values.ravel().tolist())
        if doc.user_data:
            self._user_data[len(self._docs)] = self._pack(doc.user_data)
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
        for key in ids.difference(self._strings):
            if key in strings:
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
        kept = sorted({column for _, used, _ in self._annotations for column in used.tolist()})
        attrs = [ORTH, SENT_START, *(ANNOTATIONS[column] for column in kept)]
        table = numpy.zeros((self.token_count, len(attrs)), dtype="uint64")
        table[:, 0] = self._words
        table[:, 1] = numpy.frombuffer(self._sentence_starts, dtype="int8")
        for start, used, values in self._annotations:
            table[start : start + len(values), 2 + numpy.searchsorted(kept, used)] = values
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
        if self._user_data:
            empty = self._pack({})
            message["user_data"] = [self._user_data.get(n, empty) for n in range(len(self._docs))]
        return zlib.compress(self._pack(message), level=1)


class PackedDoc(NamedTuple):
    attrs: list[int]
    tokens: bytes
    spaces: bytes | None
    span_groups: bytes
    cats: dict[str, float]
    user_data: bytes | None


class Unpacker:
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self.token_count = 0
        self._codec = msgpack.Unpacker(raw=False, max_buffer_size=2**31 - 1)

    def packed_docs(self, shard: DocBin) -> Iterator[PackedDoc]:
        for string in shard.strings:
            self.vocab.strings.add(string)
        for index, flags in enumerate(shard.flags):
            self.token_count += len(shard.tokens[index])
            yield PackedDoc(
                shard.attrs,
                shard.tokens[index].tobytes(),
                None if flags.get("has_unknown_spaces") else shard.spaces[index].tobytes(),
                shard.span_groups[index],
                shard.cats[index],
                shard.user_data[index],
            )

    def unpack(self, packed: PackedDoc) -> Doc:
        table = numpy.frombuffer(packed.tokens, dtype="uint64").reshape(-1, len(packed.attrs))
        spaces = None if packed.spaces is None else list(map(bool, packed.spaces))
        doc = Doc(self.vocab, words=table[:, 0].tolist(), spaces=spaces)
        doc.from_array(packed.attrs, table)  # type: ignore[arg-type]
        doc.cats = packed.cats
        if packed.user_data:
            doc.user_data.update(msgpack_loads(packed.user_data, use_list=False))
        groups = self._load(packed.span_groups) if packed.span_groups else []
        if not isinstance(groups, dict):
            doc.spans.from_bytes(packed.span_groups if groups else b"")
            return doc
        for data, keys in groups.items():
            group = self._load(data)
            spans = [
                Span(doc, start, end, label=label, kb_id=kb_id, span_id=span_id)
                for span_id, kb_id, label, start, end, _, _ in map(SPAN.unpack, group["spans"])
            ]
            for key in keys:
                doc.spans[key] = SpanGroup(doc, name=group["name"], spans=spans)
                doc.spans[key].attrs.update(group["attrs"])
        return doc

    def _load(self, data: bytes) -> Any:
        self._codec.feed(data)
        return self._codec.unpack()
