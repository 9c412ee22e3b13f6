"""Encoding each mention once, for training a head on a frozen encoder."""

from hashlib import blake2b

from spacy.attrs import ORTH, SENT_START, SPACY

from ..taxonomy.arrays import Rows
from .typer import Encoder
from .windows import Mentions

MAX_BYTES = 2 << 30


class EncodingCache:
    """Past its limit, further mentions are encoded each time."""

    def __init__(self) -> None:
        self._vectors: dict[bytes, Rows] = {}
        self._size = 0

    def encode(self, encoder: Encoder, batch: Mentions) -> Rows:
        keys = [
            blake2b(
                doc.to_array([ORTH, SPACY, SENT_START]).tobytes() + repr(offsets).encode()
            ).digest()
            for doc, offsets in zip(*batch, strict=True)
        ]
        new = {
            key: index
            for index, key in enumerate(keys)
            if batch.offsets[index] and key not in self._vectors
        }
        found: dict[bytes, Rows] = {}
        if new:
            missing = Mentions(*([column[index] for index in new.values()] for column in batch))  # type: ignore[arg-type]
            found = dict(zip(new, missing.by_doc(encoder.predict(missing)), strict=True))
            if self._size < MAX_BYTES:
                self._vectors.update(found)
                self._size += sum(4 * vectors.size for vectors in found.values())
        rows = [found.get(key, self._vectors.get(key)) for key in keys]
        return encoder.ops.xp.concatenate([vectors for vectors in rows if vectors is not None])
