"""Any doc of a corpus by its number, without holding the corpus in memory."""

import marshal
import weakref
from array import array
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY
from .shards import read_shards
from .unpacking import PackedDoc, Unpacker


class DocStore:
    """A DocBin can only be read whole, so its docs are copied one by one to a temporary file.

    Docs with no token are left out, as `spacy.Corpus.v1` leaves them out.
    """

    def __init__(self, path: Path, vocab: Vocab, limit: int = 0) -> None:
        self.vocab = vocab
        self.has_gold_types = False
        self._unpacker = Unpacker(vocab)
        self._file = TemporaryFile()  # noqa: SIM115 (open for as long as the store lives)
        weakref.finalize(self, self._file.close)
        self._offsets = array("q", [0])
        docs = (doc for shard in read_shards(path) for doc in self._unpacker.packed_docs(shard))
        for doc in islice((doc for doc in docs if doc.tokens), limit if limit > 0 else None):
            # Only this process ever sees the file, so marshal is safe here.
            self._offsets.append(self._offsets[-1] + self._file.write(marshal.dumps(tuple(doc))))
            if not self.has_gold_types and GOLD_KEY.encode() in doc.span_groups:
                unpacked = self._unpacker.unpack(doc)
                self.has_gold_types = bool(unpacked.spans.get(GOLD_KEY))
        self.token_count = self._unpacker.token_count

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> Doc:
        self._file.seek(self._offsets[index])
        record = self._file.read(self._offsets[index + 1] - self._offsets[index])
        return self._unpacker.unpack(PackedDoc(*marshal.loads(record)))
