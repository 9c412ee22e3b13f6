"""Hashing names so that case, accents, spaces and punctuation do not matter.

The hash is a polynomial in the name's bytes. So a span's follows from its tokens' in constant
time, and is the same however the name was tokenised: "Coca-Cola", "coca cola" or "#CocaCola".
"""

import re
from unicodedata import normalize

import numpy as np

from ..taxonomy.arrays import Ints

BASE = 0x9E3779B97F4A7C15
MODULUS = 2**64
MAX_BYTES = 255
_POWERS, _INVERSE_POWERS = (
    np.array([pow(BASE, sign * size, MODULUS) for size in range(MAX_BYTES + 1)], dtype=np.uint64)
    for sign in (1, -1)
)
# Letters that Unicode does not take apart into a base and an accent.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_IGNORED = re.compile(r"[^\w+]|_")


def plain_name(text: str) -> str:
    text = text.casefold().replace("&", "and")
    return _IGNORED.sub("", text if text.isascii() else normalize("NFKD", text).translate(_LETTERS))


def hash_text(text: str) -> tuple[int, int]:
    """The polynomial's value, and its number of terms: 0 for punctuation."""
    value, data = 0, plain_name(text).encode()[:MAX_BYTES]
    for byte in data:
        value = (value + byte) * BASE % MODULUS
    return value, len(data)


class SpanHasher:
    """Takes `hash_text` of each token. All arithmetic wraps round at `MODULUS`."""

    def __init__(self, values: Ints, sizes: Ints) -> None:
        self._powers = _POWERS.take(sizes).cumprod()
        terms = values * _INVERSE_POWERS.take(sizes).cumprod()
        self._through = terms.cumsum()
        self._before = self._through - terms

    def keys(self, firsts: Ints, lasts: Ints) -> Ints:
        return as_keys(
            (self._through.take(lasts) - self._before.take(firsts)) * self._powers.take(lasts)
        )


def as_keys(values: Ints) -> Ints:
    """The 32 bits that a name is stored under."""
    return (values >> np.uint64(32)).astype(np.uint32)
