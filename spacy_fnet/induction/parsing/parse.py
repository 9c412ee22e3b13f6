"""A parsed document as plain lists, which are many times quicker to walk than tokens."""

from functools import cached_property

import numpy as np
from spacy.strings import StringStore
from spacy.tokens import Doc

ATTRS = ["ORTH", "LEMMA", "POS", "DEP", "HEAD", "ENT_IOB", "ENT_TYPE"]
INSIDE, BEGIN = 1, 3  # spaCy's ENT_IOB codes


class StringCache(dict[int, str]):
    """A StringStore's lookups, cached."""

    def __init__(self, store: StringStore) -> None:
        self.store = store

    def __missing__(self, key: int) -> str:
        text = self[key] = self.store[key]
        return text


class Parse:
    def __init__(self, rows: np.ndarray, spaces: np.ndarray, strings: StringCache) -> None:
        """`rows` has a row for each token and a column for each of ATTRS."""
        orth, lemma, pos, dep, head, iob, label = rows.T

        def texts(column: np.ndarray) -> list[str]:
            return list(map(strings.__getitem__, column.tolist()))

        self.words = texts(orth)
        self.spaces = spaces.ravel()
        self.lowers = list(map(str.lower, self.words))
        self.lemmas = list(map(str.lower, texts(lemma))) if lemma.any() else self.lowers
        self.pos = texts(pos)
        self.deps = texts(dep)
        self.heads: list[int] = (head.astype(np.int64) + np.arange(len(rows))).tolist()
        starts = np.flatnonzero(iob == BEGIN)
        breaks = np.append(np.flatnonzero(iob != INSIDE), len(rows))
        ends = breaks[np.searchsorted(breaks, starts, side="right")]
        self.ents = list(zip(starts.tolist(), ends.tolist(), texts(label[starts]), strict=True))
        self.has_recogniser = bool(iob.any())

    @classmethod
    def from_doc(cls, doc: Doc) -> "Parse":
        return cls(doc.to_array([*ATTRS]), doc.to_array("SPACY"), StringCache(doc.vocab.strings))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.heads]
        for token, head in enumerate(self.heads):
            if token != head:
                children[head].append(token)
        return children

    def text(self, start: int, end: int) -> str:
        spaced = (self.words[i] + " " * int(self.spaces[i]) for i in range(start, end))
        return " ".join("".join(spaced).split())

    def root(self, start: int, end: int) -> int:
        """The last token of the span whose head is outside it."""
        for token in range(end - 1, start, -1):
            if not start <= self.heads[token] < end or self.heads[token] == token:
                return token
        return start

    def phrase(self, token: int, without: int) -> list[int]:
        """A token's subtree, except for the branch at `without`."""
        tokens = [token]
        for member in tokens:
            tokens += [child for child in self.children[member] if child not in (without, token)]
        return tokens
