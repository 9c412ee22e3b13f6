"""Raw text into sentences of spaCy's tokens, as `label` needs them.

A run is what stands between two spaces. Each distinct run is tokenised once, and then remembered.
"""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain
from operator import iadd
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from spacy.language import Language

from ..io.plain_text import split_text
from ..io.sentences import BLANK_LINE, sentence_ends

HAN_AND_KANA = r"\u3040-\u30ff\u3400-\u9fff"
NAME_PART = re.compile(rf"[^\W{HAN_AND_KANA}]+|\S")
# The end of a heading in capitals. Any other line break may be a wrapped line.
HEADING_END = r"\n(?:(?<=[A-Z]{3}\n)|(?<=[A-Z]{3}\r\n))(?=\s*[A-Z][a-z])"
PARAGRAPH_BREAK = re.compile(f"{BLANK_LINE.pattern}|{HEADING_END}")
PLAIN = re.compile(r"[A-Za-z]+|[0-9]+(?:[.,][0-9]+)*")
# Most new runs are a known run and a punctuation mark, which is quicker to take off here.
PLAINLY_PUNCTUATED = re.compile(
    r"""([("])(\w.{0,40})|(.{0,40}\w\.?)([,;:)"])|([A-Za-z]+[a-z]{3}|\d{4})(\.)"""
)
MAX_CHARACTERS_AT_ONCE = 10_000


K = TypeVar("K")
V = TypeVar("V")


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


class TokenisedSentence(NamedTuple):
    words: list[str]
    # 1 where a space follows the word.
    spaces: bytes


def name_parts(text: str) -> list[str]:
    """A name's words and marks, which are the same however it is cased, spaced or tokenised.

    Full stops are left out, so that "Acme Inc" is "Acme Inc.".
    """
    if not text.isascii():
        text = normalize("NFKC", text).replace("’", "'").replace("–", "-")
    elif text.replace(" ", "").isalnum():
        return text.lower().split()
    return NAME_PART.findall(text.casefold().replace(".", " "))


class SentenceSplitter:
    """White space between tokens becomes one space."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        # The shortcuts below hold only for spaCy's rule-based tokeniser.
        self._rules = getattr(nlp.tokenizer, "rules", None)
        self._tokens = Memo(self._tokenise)
        self._spaces: Memo[int, bytes] = Memo(lambda size: bytes(size - 1) + b"\1")

    def __call__(self, text: str) -> Iterator[TokenisedSentence]:
        for paragraph in PARAGRAPH_BREAK.split(text) if "\n" in text else [text]:
            for _, chunk in split_text(paragraph, MAX_CHARACTERS_AT_ONCE):
                runs = list(map(self._tokens.__getitem__, chunk.split()))
                words: list[str] = reduce(iadd, runs, [])
                spaces = b"".join(map(self._spaces.__getitem__, map(len, runs)))
                start = 0
                for end in chain(sentence_ends(words, spaces), [len(words)]):
                    if end > start:
                        yield TokenisedSentence(words[start:end], spaces[start : end - 1] + b"\0")
                        start = end

    def _tokenise(self, run: str) -> list[str]:
        # spaCy would cut the Latin words in Chinese text into letters.
        if self._nlp.lang == "zh":
            return NAME_PART.findall(run)
        if self._rules is not None and run not in self._rules:
            if PLAIN.fullmatch(run):
                return [run]
            if found := PLAINLY_PUNCTUATED.fullmatch(run):
                head, tail = filter(None, found.groups())
                return self._tokens[head] + self._tokens[tail]
        return [token.text for token in self._nlp.tokenizer(run)]
