"""Docs out of a DocBin one by one, without DocBin's two new msgpack codecs for each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab
from srsly import msgpack, msgpack_loads

from .packing import SPAN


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
