"""Raw text into sentences of spaCy's tokens, tokenising each distinct run of characters once."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, compress, count
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..texts import split_text

K = TypeVar("K")
V = TypeVar("V")

HAN_AND_KANA = r"\u3040-\u30ff\u3400-\u9fff"
PIECE = re.compile(rf"[^\W{HAN_AND_KANA}]+|\S")
# A blank line, or the end of a heading in capitals. Any other line break may be a wrapped line.
PARAGRAPH_BREAK = re.compile(r"\n\s*\n|(?<=[A-Z]{3})\r?\n(?=\s*[A-Z][a-z])")
STOPS = frozenset(".!?。！？")
CLOSERS = frozenset("\"'”’»)]」』") | STOPS
MAX_CHARACTERS_AT_ONCE = 10_000


class Memo(dict[K, V]):
    """A function's results. Looking one up is quicker than calling a cached function."""

    MAX_SIZE = 1_000_000

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= self.MAX_SIZE:
            self.clear()
        value = self[key] = self._function(key)
        return value


class Sentence(NamedTuple):
    words: list[str]
    spaces: list[bool]


def name_pieces(text: str) -> list[str]:
    """What a name and a run of tokens must share, however each is cased, spaced or tokenised.

    Full stops are left out, so that "Acme Inc" is "Acme Inc.".
    """
    if not text.isascii():
        text = normalize("NFKC", text).replace("’", "'").replace("–", "-")
    return PIECE.findall(text.casefold().replace(".", " "))


class SentenceSplitter:
    """White space between tokens becomes one space."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._rules = nlp.tokenizer.rules if type(nlp.tokenizer) is Tokenizer else None
        self._tokens = Memo(self._tokenise)
        self._spaces: Memo[int, list[bool]] = Memo(lambda size: [False] * (size - 1) + [True])

    def __call__(self, text: str) -> Iterator[Sentence]:
        for paragraph in PARAGRAPH_BREAK.split(text) if "\n" in text else [text]:
            for _, piece in split_text(paragraph, MAX_CHARACTERS_AT_ONCE):
                runs = list(map(self._tokens.__getitem__, piece.split()))
                words = list(chain.from_iterable(runs))
                spaces = list(chain.from_iterable(map(self._spaces.__getitem__, map(len, runs))))
                start = 0
                for end in chain(_sentence_ends(words, spaces), [len(words)]):
                    if end > start:
                        spaces[end - 1] = False
                        yield Sentence(words[start:end], spaces[start:end])
                        start = end

    def _tokenise(self, run: str) -> list[str]:
        # spaCy would cut the Latin words in Chinese text into letters.
        if self._nlp.lang == "zh":
            return PIECE.findall(run)
        if self._rules is not None and run.isascii() and run.isalpha() and run not in self._rules:
            return [run]
        return [token.text for token in self._nlp.tokenizer(run)]


def _sentence_ends(words: list[str], spaces: list[bool]) -> Iterator[int]:
    for stop in compress(count(), map(STOPS.__contains__, words)):
        end = stop + 1
        while end < len(words) and words[end] in CLOSERS and not spaces[end - 1]:
            end += 1
        # "Yahoo! said" and '"Why?" she asked' go on.
        if end < len(words) and not (words[stop] in "!?" and words[end].islower()):
            yield end
