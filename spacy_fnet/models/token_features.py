"""What `FastTyper.v2` reads of each token: its pieces, its shape and the names that it is in."""

import struct
from functools import lru_cache

import numpy as np

from ..layers.convolution import MATCH_KINDS, SHAPE_KINDS, SHAPE_VALUES
from ..taxonomy.arrays import Ints
from .name_keys import SpanHasher, hash_text
from .name_table import NameTable
from .windows import Windows
from .word_pieces import letter_case, word_pieces

# Of a longer token, the first pieces and the last are kept.
MAX_PIECES = 6
MAX_NAME_TOKENS = 7
CACHE_SIZE = 60_000
WORD = np.dtype(
    [
        ("hash", "<u8"),
        ("bytes", "u1"),
        ("case", "u1"),
        ("size", "u1"),
        ("pieces", "<i4", MAX_PIECES),
    ]
)
_pack_word = struct.Struct(f"<Q3B{MAX_PIECES}i").pack
_SHAPE_ROWS = np.arange(SHAPE_KINDS) * SHAPE_VALUES
_REACH = np.arange(MAX_NAME_TOKENS)


class WordReader:
    """Works each distinct word out once, and keeps it as the bytes of a `WORD`."""

    def __init__(self, tokenizer: str) -> None:
        self._splitter = word_pieces(tokenizer)
        self._cache: dict[int, bytes] = {}

    def read(self, windows: Windows) -> np.ndarray:
        keys: list[int] = windows.orths.tolist()
        if len(self._cache) > CACHE_SIZE:
            self._cache = {}
        # Held locally, since another thread may replace it.
        cache = self._cache
        if new := list(set(keys).difference(cache)):
            strings = windows.docs[0].vocab.strings
            texts = [strings[key] for key in new]
            for key, text, codes in zip(
                new, texts, self._splitter.encode_tokens(texts), strict=True
            ):
                pieces = [code >> 2 for code in (*codes[:-1][: MAX_PIECES - 1], codes[-1])]
                padding = [-1] * (MAX_PIECES - len(pieces))
                case = letter_case(text)
                cache[key] = _pack_word(*hash_text(text), case, len(pieces), *pieces, *padding)
        return np.frombuffer(b"".join(map(cache.__getitem__, keys)), dtype=WORD)


word_reader = lru_cache(maxsize=4)(WordReader)


def token_shapes(windows: Windows, words: np.ndarray) -> Ints:
    """A row for each token: its case, its number of pieces, and the whitespace on either side."""
    shapes = np.zeros((len(words), SHAPE_KINDS), dtype=np.int64)
    shapes[:, 0] = words["case"]
    shapes[:, 1] = np.minimum(words["size"], SHAPE_VALUES) - 1
    shapes[1:, 2] = shapes[:-1, 3] = windows.gaps[1:]
    # The row before a window's first belongs to another window.
    closings = windows.lengths.cumsum()
    shapes[closings - windows.lengths, 2] = shapes[closings - 1, 3] = 0
    return shapes + _SHAPE_ROWS


def name_matches(table: NameTable, words: np.ndarray, lengths: Ints) -> Ints:
    """A row for each token, with the entry of each of the `MATCH_KINDS`."""
    size, is_word = len(words), words["bytes"] > 0
    lasts = np.arange(size)[:, None] + _REACH
    possible = lasts < lengths.cumsum().repeat(lengths)[:, None]
    # In order of length, so that a longer name overwrites a shorter one.
    reach, firsts = (possible & is_word[:, None] & is_word.take(lasts, mode="clip")).T.nonzero()
    entries = table.look_up(SpanHasher(words["hash"], words["bytes"]).keys(firsts, firsts + reach))

    matches, found = np.zeros((size, MATCH_KINDS), dtype=np.int64), entries.nonzero()[0]
    firsts, reach, entries = firsts.take(found), reach.take(found), entries.take(found)
    split = reach.searchsorted(1)
    matches[firsts[:split], 0] = entries[:split]
    if split < len(found):
        firsts, reach, entries = firsts[split:], reach[split:], entries[split:]
        matches[firsts, 1] = matches[firsts + reach, 2] = entries
        name, step = (_REACH[1:] < reach[:, None]).nonzero()
        matches[firsts.take(name) + step + 1, 3] = entries.take(name)
    return matches
