"""From raw texts to short typed docs, with a report on what matched."""

from collections.abc import Iterable, Iterator

from spacy.language import Language

from ..corpus.labels import format_some
from ..corpus.output import CorpusStatistics
from ..errors import UserError
from ..io.packing import TypedText, TypesBySpan
from ..taxonomy.paths import deepest, with_ancestors
from .context import CaseCounts
from .gazetteer import Gazetteer
from .matcher import NameMatcher
from .tokenising import SentenceSplitter, TokenisedSentence

# So many words are read ahead, to learn how the text capitalises them before any is marked.
BLOCK_WORDS = 100_000
# A longer sentence is a list or has lost its punctuation, and is cut between names.
MAX_DOC_WORDS = 128


class Labeller:
    def __init__(self, gazetteer: Gazetteer, nlp: Language) -> None:
        self.word_count = 0
        self.sentence_count = 0
        self.matched_count = 0
        self._gazetteer = gazetteer
        self._split = SentenceSplitter(nlp)
        self._cases = CaseCounts(nlp.Defaults.stop_words)
        self._matcher: NameMatcher | None = None

    def __call__(self, texts: Iterable[str]) -> Iterator[TypedText]:
        """Each sentence that holds a listed name."""
        for block in self._blocks(texts):
            self._cases.observe(block)
            self._matcher = self._matcher or NameMatcher(self._gazetteer, self._cases, block)
            for sentence in block:
                if mentions := self._matcher(sentence):
                    self.matched_count += 1
                    yield from _short_docs(sentence, mentions)
        if not self.matched_count:
            raise UserError(
                f"None of the {self._gazetteer.name_count:,} names was marked in "
                f"{self.word_count:,} tokens of text. Check --lang and --text-field. A name that "
                "is listed with capitals must have them in the text, and stand whole."
            )

    def notes(self, corpora: Iterable[CorpusStatistics], wanted_types: Iterable[str]) -> list[str]:
        assert self._matcher is not None
        gazetteer, marked = self._gazetteer, self._matcher.marked
        type_sets = [types for corpus in corpora for types in corpus.type_sets]
        found = with_ancestors(path for types in type_sets for path in types)
        clean = with_ancestors(types[0] for types in type_sets if len(types) == 1)
        listed = [*wanted_types, *(path for types in gazetteer.type_sets for path in types)]
        unmatched = sorted(with_ancestors(listed) - found)
        commonest = [f"{name} ({count:,})" for name, count in marked.most_common(10)]
        notes = [
            f"Coverage: {_share(self.matched_count, self.sentence_count)} sentences hold a name, "
            f"and {_share(len(marked), gazetteer.name_count)} names were found.",
            f"Commonest names: {', '.join(commonest)}",
            f"Types with no match: {format_some(unmatched, most=200) or 'none'}",
        ]
        if only_noisy := deepest(found - clean):
            notes.append(f"Types only in noisy mentions: {format_some(only_noisy)}")
        notes += [f"Left unmarked as {why}: {n:,}" for why, n in self._matcher.skipped.items()]
        return notes + [f"Skipped {what}: {n:,}" for what, n in gazetteer.skipped.items()]

    def _blocks(self, texts: Iterable[str]) -> Iterator[list[TokenisedSentence]]:
        block: list[TokenisedSentence] = []
        block_end = BLOCK_WORDS
        for text in texts:
            for sentence in self._split(text):
                block.append(sentence)
                self.sentence_count += 1
                self.word_count += len(sentence.words)
                if self.word_count >= block_end:
                    yield block
                    block, block_end = [], self.word_count + BLOCK_WORDS
        yield block


def _short_docs(sentence: TokenisedSentence, mentions: TypesBySpan) -> Iterator[TypedText]:
    words, spaces = sentence
    if len(words) <= MAX_DOC_WORDS:
        yield TypedText(words, spaces, mentions, is_sentence=True, partial=True)
        return
    inside_names = {index for start, end in mentions for index in range(start + 1, end)}
    first = 0
    while first < len(words):
        last = min(first + MAX_DOC_WORDS, len(words))
        while last in inside_names:
            last += 1
        moved = {
            (start - first, end - first): types
            for (start, end), types in mentions.items()
            if first <= start < last
        }
        if moved:
            part = words[first:last], spaces[first : last - 1] + b"\0"
            yield TypedText(*part, moved, is_sentence=True, partial=True)
        first = last


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})"
