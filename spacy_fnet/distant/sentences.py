"""Raw text into sentences of spaCy's tokens, tokenising each distinct run of characters once."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain
from operator import iadd
from typing import NamedTuple
from unicodedata import normalize

from spacy.language import Language

from ..io.sentences import BLANK_LINE, sentence_ends
from ..io.texts import split_text
from .speed import Memo

HAN_AND_KANA = r"\u3040-\u30ff\u3400-\u9fff"
PIECE = re.compile(rf"[^\W{HAN_AND_KANA}]+|\S")
# The end of a heading in capitals. Any other line break may be a wrapped line.
HEADING_END = r"\n(?:(?<=[A-Z]{3}\n)|(?<=[A-Z]{3}\r\n))(?=\s*[A-Z][a-z])"
PARAGRAPH_BREAK = re.compile(f"{BLANK_LINE.pattern}|{HEADING_END}")
PLAIN = re.compile(r"[A-Za-z]+|[0-9]+(?:[.,][0-9]+)*")
# Most new runs are a known one and a mark, which the tokeniser would take off likewise.
PLAINLY_PUNCTUATED = re.compile(
    r"""([("])(\w.{0,40})|(.{0,40}\w\.?)([,;:)"])|([A-Za-z]+[a-z]{3}|\d{4})(\.)"""
)
MAX_CHARACTERS_AT_ONCE = 10_000


class Sentence(NamedTuple):
    words: list[str]
    # 1 where a space follows the word.
    spaces: bytes


def name_pieces(text: str) -> list[str]:
    """What a name and a run of tokens must share, however each is cased, spaced or tokenised.

    Full stops are left out, so that "Acme Inc" is "Acme Inc.".
    """
    if not text.isascii():
        text = normalize("NFKC", text).replace("’", "'").replace("–", "-")
    elif text.replace(" ", "").isalnum():
        return text.lower().split()
    return PIECE.findall(text.casefold().replace(".", " "))


class SentenceSplitter:
    """White space between tokens becomes one space."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        # Only spaCy's own tokeniser has rules, and only its results can be foreseen.
        self._rules = getattr(nlp.tokenizer, "rules", None)
        self._tokens = Memo(self._tokenise)
        self._spaces: Memo[int, bytes] = Memo(lambda size: bytes(size - 1) + b"\1")

    def __call__(self, text: str) -> Iterator[Sentence]:
        for paragraph in PARAGRAPH_BREAK.split(text) if "\n" in text else [text]:
            for _, piece in split_text(paragraph, MAX_CHARACTERS_AT_ONCE):
                runs = list(map(self._tokens.__getitem__, piece.split()))
                words: list[str] = reduce(iadd, runs, [])
                spaces = b"".join(map(self._spaces.__getitem__, map(len, runs)))
                start = 0
                for end in chain(sentence_ends(words, spaces), [len(words)]):
                    if end > start:
                        yield Sentence(words[start:end], spaces[start : end - 1] + b"\0")
                        start = end

    def _tokenise(self, run: str) -> list[str]:
        # spaCy would cut the Latin words in Chinese text into letters.
        if self._nlp.lang == "zh":
            return PIECE.findall(run)
        if self._rules is not None and run not in self._rules:
            if PLAIN.fullmatch(run):
                return [run]
            if found := PLAINLY_PUNCTUATED.fullmatch(run):
                head, tail = filter(None, found.groups())
                return self._tokens[head] + self._tokens[tail]
        return [token.text for token in self._nlp.tokenizer(run)]
