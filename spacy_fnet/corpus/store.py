"""Any doc of a corpus by its number, without holding the corpus in memory."""

import marshal
import weakref
from array import array
from pathlib import Path
from tempfile import TemporaryFile

import numpy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY
from .shards import read_shards


class DocStore:
    """A DocBin can only be read whole, so its docs are unpacked into a temporary file.

    Docs with no token are left out, as `spacy.Corpus.v1` leaves them out.
    """

    def __init__(self, path: Path, vocab: Vocab, limit: int = 0) -> None:
        self.vocab = vocab
        self.token_count = 0
        self.has_gold_types = False
        self._file = TemporaryFile()  # noqa: SIM115 (open for as long as the store lives)
        weakref.finalize(self, self._file.close)
        self._offsets = array("q", [0])
        for shard in read_shards(path):
            for string in shard.strings:
                vocab.strings.add(string)
            for index, tokens in enumerate(shard.tokens):
                if len(tokens):
                    self._append(shard, index)
                if 0 < limit == len(self):
                    return

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> Doc:
        self._file.seek(self._offsets[index])
        record = self._file.read(self._offsets[index + 1] - self._offsets[index])
        attrs, tokens, spaces, span_groups, cats, user_data = marshal.loads(record)
        table = numpy.frombuffer(tokens, dtype="uint64").reshape(-1, len(attrs))
        doc = Doc(self.vocab, words=table[:, 0].tolist(), spaces=spaces and list(spaces))
        doc.from_array(attrs, table)
        doc.spans.from_bytes(span_groups)
        doc.cats = cats
        if user_data:
            doc.user_data.update(srsly.msgpack_loads(user_data, use_list=False))
        return doc

    def _append(self, shard: DocBin, index: int) -> None:
        unknown_spaces = shard.flags[index].get("has_unknown_spaces")
        record = (
            shard.attrs,
            shard.tokens[index].tobytes(),
            None if unknown_spaces else shard.spaces[index].tobytes(),
            shard.span_groups[index],
            shard.cats[index],
            shard.user_data[index],
        )
        # Only this process ever sees the file, and marshal is several times faster than srsly.
        self._offsets.append(self._offsets[-1] + self._file.write(marshal.dumps(record)))
        self.token_count += len(shard.tokens[index])
        if not self.has_gold_types and GOLD_KEY.encode() in shard.span_groups[index]:
            self.has_gold_types = bool(self[len(self) - 1].spans.get(GOLD_KEY))
