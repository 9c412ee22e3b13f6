"""From a corpus's records to typed docs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import spacy
from spacy.attrs import IDX, LENGTH
from spacy.language import Language

from ..errors import UserError
from ..io.packing import TypedText, TypesBySpan
from ..taxonomy.paths import deepest
from .formats.base import CorpusRecord, RawMention
from .labels import LabelResolver
from .offsets import cuts_words, has_its_text, repair_offsets, seem_shifted

# The Penn Treebank's escapes, which no text to be typed will hold.
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ESCAPES = {
    **BRACKETS,
    **{escape.lower(): bracket for escape, bracket in BRACKETS.items()},
    "``": '"',
    "''": '"',
}
# Languages that are written with no spaces between words.
UNSPACED = frozenset({"zh", "ja"})
# Letters and digits of the scripts that come before Chinese and Japanese in Unicode.
SPACED_LETTER = re.compile(r"(?=\w)[\x00-\u2e7f]")

OUTSIDE_TEXT = "Dropped mentions with offsets outside the text"
OTHER_TEXT = "Dropped mentions whose offsets do not give their text"
SHIFTED = "Dropped mentions of a text in which most of them cut a word"
INSIDE_WORD = "Kept mentions that start or end inside a word"

Tokenised = tuple[list[str], bytes, TypesBySpan]


def blank_pipeline(lang: str) -> Language:
    """A pipeline that is good only for tokenising."""
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        message = f"No tokeniser for --lang {lang}. Give a code such as en, de or xx. {error}"
        raise UserError(message) from error
    # Working out the shape, prefix and so on of each new word takes as long as tokenising it.
    nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
    return nlp


class Converter:
    """Checks each record, and counts all that does not reach the docs as it was written."""

    def __init__(self, resolve: LabelResolver, lang: str = "en", partial: bool = False) -> None:
        self.resolve = resolve
        self.lang = lang
        self.partial = partial
        # The first doc with a mention, for the report.
        self.example: TypedText | None = None
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}
        self._mention_count = 0
        self._file_name = ""

    @cached_property
    def _nlp(self) -> Language:
        return blank_pipeline(self.lang)

    def __call__(
        self, files: Iterable[tuple[Path, Iterable[CorpusRecord]]], source: Path
    ) -> Iterator[TypedText]:
        """`source` is the file, or the folder of files, that the user named."""
        for path, records in files:
            self._file_name = "" if path == source else f"{path.name}, "
            for record in records:
                try:
                    typed = self._convert(record)
                except UserError as error:
                    raise UserError(str(error), path, record.line) from error
                if typed:
                    if self.example is None and typed.mentions:
                        self.example = typed
                    yield typed
        misplaced = sum(
            self._counts[note] for note in (OUTSIDE_TEXT, OTHER_TEXT, SHIFTED, INSIDE_WORD)
        )
        if misplaced > max(1, self._mention_count / 2):
            message = (
                "most offsets do not fit their text. They must count characters where a record has "
                "a text, and tokens where it has tokens, from 0 up to the place after the mention."
            )
            raise UserError("\n".join([message, *self.notes()]), source)
        if self.example is None:
            raise UserError("\n".join(["found no typed mention.", *self.notes()]), source)

    def notes(self) -> list[str]:
        return [
            f"{note}: {count:,} (first at {self._first_places[note]})"
            for note, count in self._counts.most_common()
        ] + self.resolve.notes()

    def _note(self, note: str, record: CorpusRecord) -> None:
        self._counts[note] += 1
        self._first_places.setdefault(note, f"{self._file_name}line {record.line}")

    def _convert(self, record: CorpusRecord) -> TypedText | None:
        content = record.content
        if record.refusal or not any(map(str.strip, content)):
            self._note(f"Dropped records {record.refusal or 'with no text'}", record)
            return None
        if record.note:
            self._note(record.note, record)
        mentions, dropped_any = self._valid_mentions(record)
        # A dropped mention is an unmarked entity, from which a mention finder must not learn.
        partial = self.partial or record.partial or dropped_any
        if isinstance(content, str):
            return TypedText(*self._from_text(content, mentions), False, partial)
        if record.spaces is not None:
            return TypedText(content, record.spaces, mentions, False, partial)
        return TypedText(*self._from_words(content, mentions), True, partial)

    def _valid_mentions(self, record: CorpusRecord) -> tuple[TypesBySpan, bool]:
        content, given = record.content, record.mentions
        cutting: list[RawMention] = []
        is_shifted = False
        if isinstance(content, str):
            given, counted = repair_offsets(content, given)
            if counted:
                self._note(f"Repaired records whose offsets count {counted}", record)
            cutting = [each for each in given if each.text is None and cuts_words(content, each)]
            is_shifted = seem_shifted(content, cutting, len(given))
        self._mention_count += len(given)
        mentions: TypesBySpan = {}
        dropped_any = False
        for mention in given:
            start, end, labels, quoted, refusal = mention
            is_inside = start >= 0 and 0 <= end <= len(content) >= start
            while is_inside and start < end and not content[start].strip():
                start += 1
            while is_inside and start < end and not content[end - 1].strip():
                end -= 1
            if refusal:
                problem = f"Dropped mentions {refusal}"
            elif not is_inside:
                problem = OUTSIDE_TEXT
            elif start >= end:
                problem = "Dropped empty mentions"
            elif quoted is not None and not has_its_text(content, mention):
                problem = OTHER_TEXT
            elif is_shifted:
                problem = SHIFTED
            elif not (types := self.resolve(labels)):
                problem = "Dropped mentions with no type"
            else:
                if (start, end) in mentions:
                    self._note("Merged repeated mentions", record)
                    types = tuple(deepest(mentions[start, end] + types))
                mentions[start, end] = types
                if mention in cutting:
                    self._note(INSIDE_WORD, record)
                continue
            self._note(problem, record)
            dropped_any = True
        return mentions, dropped_any

    def _from_words(self, words: list[str], mentions: TypesBySpan) -> Tokenised:
        if not all(words):
            kept = list(accumulate(map(bool, words), initial=0))
            mentions = {(kept[start], kept[end]): types for (start, end), types in mentions.items()}
            words = list(filter(None, words))
        if not ESCAPES.keys().isdisjoint(words):
            words = [ESCAPES.get(word, word) for word in words]
        if self.lang in UNSPACED:
            spaces = bytes(
                bool(SPACED_LETTER.match(left[-1]) and SPACED_LETTER.match(right))
                for left, right in pairwise(words)
            )
        else:
            spaces = b"\1" * (len(words) - 1)
        return words, spaces + b"\0", mentions

    def _from_text(self, text: str, mentions: TypesBySpan) -> Tokenised:
        """A token that a mention starts or ends inside is split there."""
        table = self._nlp.tokenizer(text).to_array([IDX, LENGTH]).tolist()
        starts = {start for start, _ in table}
        ends = {start + length for start, length in table}
        cuts = sorted({*starts, *ends, *(offset for offsets in mentions for offset in offsets)})
        spaces_at = ends - starts
        pieces = [(start, end) for start, end in pairwise(cuts) if start not in spaces_at]
        words = [text[start:end] for start, end in pieces]
        spaces = bytes(end in spaces_at and end < len(text) for _, end in pieces)
        first = {start: index for index, (start, _) in enumerate(pieces)}
        after = {end: index + 1 for index, (_, end) in enumerate(pieces)}
        mentions = {(first[start], after[end]): types for (start, end), types in mentions.items()}
        return words, spaces, mentions
