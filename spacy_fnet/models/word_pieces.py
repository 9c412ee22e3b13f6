"""Splitting tokens into word pieces, each distinct token once."""

from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from spacy.strings import StringStore
from tokenizers import Tokenizer

from ..layers.pieces import LOWER, TITLE, UNCASED, UPPER
from ..taxonomy.arrays import Ints

# Text that the vocabulary lacks, such as most Chinese, is hashed into this many further rows.
SPARE_ROWS = 1024
CACHE_SIZE = 30_000
# The start of a longer token says enough about it.
MAX_TOKEN_CHARACTERS = 40
_QUOTES = str.maketrans("“”„«»‘’`", '"""""\'\'\'')


def plain_text(token: str) -> str:
    """A token with its quotation marks in one form, whichever corpus or typesetter it is from."""
    return token[:MAX_TOKEN_CHARACTERS].translate(_QUOTES).replace("''", '"')


class WordPieces:
    def __init__(self, tokenizer: str) -> None:
        """`tokenizer` is the text of a Hugging Face `tokenizer.json`."""
        self.source = tokenizer
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._size = self._tokenizer.get_vocab_size()
        self._unknown = {self._tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}
        # By a token's hash, which stays valid outside a memory zone: 4 * piece + letter case.
        self._cache: dict[int, tuple[int, ...]] = {}

    @property
    def rows(self) -> int:
        return self._size + SPARE_ROWS

    def split(self, orths: Ints, strings: StringStore) -> tuple[Ints, Ints, Ints]:
        """The tokens' pieces, the letter case of each, and how many each token has."""
        keys = orths.tolist()
        if len(self._cache) > CACHE_SIZE:
            self._cache = {}
        # Held locally, since another thread may replace it.
        cache = self._cache
        if new := set(keys).difference(cache):
            cache.update(zip(new, self._encode([strings[key] for key in new]), strict=True))
        found = [cache[key] for key in keys]
        codes = np.fromiter(chain.from_iterable(found), dtype=np.int64)
        return codes >> 2, codes & 3, np.fromiter(map(len, found), dtype=np.int64)

    def _encode(self, tokens: list[str]) -> list[tuple[int, ...]]:
        texts = [plain_text(token) for token in tokens]
        encoding: Any = self._tokenizer.encode(
            texts, is_pretokenized=True, add_special_tokens=False
        )
        codes: list[list[int]] = [[] for _ in texts]
        for piece, token, (start, end) in zip(
            encoding.ids, encoding.word_ids, encoding.offsets, strict=True
        ):
            text = texts[token][start:end]
            if piece in self._unknown:
                piece = self._size + crc32(text.lower().encode()) % SPARE_ROWS
            codes[token].append(4 * piece + _case(text))
        return [tuple(pieces) or (4 * self._size + UNCASED,) for pieces in codes]


def _case(text: str) -> int:
    if text.islower():
        return LOWER
    if text.isupper():
        return UPPER
    return UNCASED if text == text.lower() else TITLE
