"""From a corpus's records to typed docs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from spacy.language import Language

from ..errors import UserError
from ..io.typed import Mentions, Record, TypedText
from ..taxonomy.paths import deepest
from .labels import LabelResolver
from .languages import UNSPACED, blank_pipeline

# The Penn Treebank's escapes, which no text to be typed will hold.
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ESCAPES = {
    **BRACKETS,
    **{escape.lower(): bracket for escape, bracket in BRACKETS.items()},
    "``": '"',
    "''": '"',
}
# Letters and digits of the scripts that come before Chinese and Japanese in Unicode.
SPACED_LETTER = re.compile(r"(?=\w)[\x00-\u2e7f]")

Tokenised = tuple[list[str], bytes, Mentions]


class Converter:
    """Counts, in `dropped` and `merged`, all that does not reach the docs as it was written."""

    def __init__(self, resolve: LabelResolver, lang: str = "en", partial: bool = False) -> None:
        self.resolve = resolve
        self.lang = lang
        self.partial = partial
        self.dropped: Counter[str] = Counter()
        self.first_dropped: dict[str, int] = {}
        self.merged = 0

    @cached_property
    def _nlp(self) -> Language:
        return blank_pipeline(self.lang)

    def __call__(self, records: Iterable[Record], path: Path) -> Iterator[TypedText]:
        found = False
        for record in records:
            try:
                typed = self._convert(record)
            except UserError as error:
                raise UserError(str(error), path, record.line) from error
            if typed:
                found = found or bool(typed.mentions)
                yield typed
        if not found:
            raise UserError("\n".join(["found no typed mention.", *self.notes()]), path)

    def notes(self) -> list[str]:
        notes = [
            f"Dropped {reason}: {count:,} (first at line {self.first_dropped[reason]})"
            for reason, count in self.dropped.most_common()
        ]
        if self.merged:
            notes.append(f"Merged repeated mentions: {self.merged:,}")
        return notes + self.resolve.notes()

    def _convert(self, record: Record) -> TypedText | None:
        content = record.content
        if record.refusal or not any(map(str.strip, content)):
            self._drop(f"records {record.refusal or 'with no text'}", record)
            return None
        dropped_before = self.dropped.total()
        mentions = self._valid_mentions(record)
        # A dropped mention is an unmarked entity, from which a mention finder must not learn.
        partial = self.partial or self.dropped.total() > dropped_before
        if isinstance(content, str):
            return TypedText(*self._from_text(content, mentions), False, partial)
        return TypedText(*self._from_words(content, mentions), True, partial)

    def _valid_mentions(self, record: Record) -> Mentions:
        content = record.content
        mentions: Mentions = {}
        for start, end, labels in record.mentions:
            if start < 0 or end < 0 or max(start, end) > len(content):
                self._drop("mentions with offsets outside the text", record)
                continue
            while start < end and not content[start].strip():
                start += 1
            while start < end and not content[end - 1].strip():
                end -= 1
            if start >= end:
                self._drop("empty mentions", record)
            elif not (types := self.resolve(labels)):
                self._drop("mentions with no type", record)
            elif (start, end) in mentions:
                self.merged += 1
                mentions[start, end] = tuple(deepest(mentions[start, end] + types))
            else:
                mentions[start, end] = types
        return mentions

    def _drop(self, reason: str, record: Record) -> None:
        self.dropped[reason] += 1
        self.first_dropped.setdefault(reason, record.line)

    def _from_words(self, words: list[str], mentions: Mentions) -> Tokenised:
        if not all(words):
            kept = list(accumulate(map(bool, words), initial=0))
            mentions = {(kept[start], kept[end]): types for (start, end), types in mentions.items()}
        words = [ESCAPES.get(word, word) for word in words if word]
        if self.lang in UNSPACED:
            spaces = [
                bool(SPACED_LETTER.match(left[-1]) and SPACED_LETTER.match(right))
                for left, right in pairwise(words)
            ]
        else:
            spaces = [True] * (len(words) - 1)
        return words, bytes([*spaces, False]), mentions

    def _from_text(self, text: str, mentions: Mentions) -> Tokenised:
        """A token that a mention starts or ends inside is split there."""
        tokens = self._nlp.tokenizer(text)
        ends = {token.idx + len(token) for token in tokens}
        starts = {token.idx for token in tokens}
        cuts = sorted({*starts, *ends, *(offset for offsets in mentions for offset in offsets)})
        spaces_at = ends - starts
        pieces = [(start, end) for start, end in pairwise(cuts) if start not in spaces_at]
        words = [text[start:end] for start, end in pieces]
        spaces = bytes(end in spaces_at and end < len(text) for _, end in pieces)
        first = {start: index for index, (start, _) in enumerate(pieces)}
        after = {end: index + 1 for index, (_, end) in enumerate(pieces)}
        mentions = {(first[start], after[end]): types for (start, end), types in mentions.items()}
        return words, spaces, mentions
