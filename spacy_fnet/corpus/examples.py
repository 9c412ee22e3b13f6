"""The corpus reader for `spacy train`: `spacy_fnet.Corpus.v1`."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import GOLD_KEY
from ..errors import UserError
from ..io.shards import DocStore

# The examples of a corpus up to this size are kept between epochs. They take 400 bytes a token.
KEPT_TOKENS = 5_000_000
# The tokeniser remembers only the first 10,000 words that it meets, unless told otherwise.
TOKENISER_CACHE = 500_000


class Corpus:
    """Streams examples from a `.spacy` file or a folder of them, in bounded memory."""

    def __init__(self, path: Path, shuffle: bool, limit: int) -> None:
        self.path = path
        self.shuffle = shuffle
        self.limit = limit
        self._store: DocStore | None = None
        self._kept: dict[int, Example] = {}

    def __call__(self, nlp: Language) -> Iterator[Example]:
        store = self._open(nlp)
        order = numpy.arange(len(store))
        if self.shuffle:
            # spaCy seeds `random` from [training] seed.
            numpy.random.default_rng(random.getrandbits(64)).shuffle(order)
        for index in map(int, order):
            example = self._kept.get(index)
            if example is None:
                example = _make_example(nlp, store[index])
                if store.token_count <= KEPT_TOKENS:
                    self._kept[index] = example
            yield example

    def _open(self, nlp: Language) -> DocStore:
        if self._store is None or self._store.vocab is not nlp.vocab:
            store = DocStore(self.path, nlp.vocab, self.limit)
            if not store.has_gold_types:
                raise UserError(
                    f'no gold types: no doc has spans in doc.spans["{GOLD_KEY}"]. '
                    "Make the corpus with `spacy-fnet convert` or `spacy-fnet label`.",
                    self.path,
                )
            self._store, self._kept = store, {}
            if hasattr(nlp.tokenizer, "max_cache_size"):
                nlp.tokenizer.max_cache_size = max(nlp.tokenizer.max_cache_size, TOKENISER_CACHE)
        return self._store


def _make_example(nlp: Language, reference: Doc) -> Example:
    """As `spacy.Corpus.v1` does, so that scores agree with `spacy evaluate`."""
    if reference.has_unknown_spaces:
        words = [token.text for token in reference]
        return Example(Doc(nlp.vocab, words=words, spaces=[True] * len(words)), reference)
    return Example(nlp.make_doc(reference.text), reference)


@registry.readers("spacy_fnet.Corpus.v1")
def create_corpus(path: Path | None, shuffle: bool = False, limit: int = 0) -> Corpus:
    """With `shuffle`, each epoch has a new order. `limit` keeps only the first so many docs."""
    if path is None:
        raise UserError(
            "The corpus path is not set. Give --paths.train train.spacy --paths.dev dev.spacy."
        )
    return Corpus(Path(path), shuffle, limit)
