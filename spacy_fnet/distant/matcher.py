"""Finding a gazetteer's names in a sentence. A missed name costs less than a wrong one."""

from collections import Counter, defaultdict

from ..io.typed import Mentions
from . import english
from .context import Context, is_neutral, opens_sentence
from .gazetteer import Gazetteer, Spellings, Types, union
from .search import Search
from .sentences import Sentence
from .speed import Memo
from .usage import Usage, is_headline


class Matcher:
    def __init__(self, gazetteer: Gazetteer, usage: Usage, sample: list[Sentence]) -> None:
        """`usage` has observed `sample`, which shows how the text treats capitals."""
        self._usage = usage
        self._text_is_lower_case = usage.is_lower_case()
        self._search = Search(gazetteer, usage, ignore_case=self._text_is_lower_case)
        self._is_neutral = Memo(is_neutral)
        self._proper_types = self._find_proper_types(sample) if gazetteer.is_lower_case else set()
        # How often each spelling in the gazetteer was marked, and why other matches were not.
        self.marked: Counter[str] = Counter()
        self.passed_over: Counter[str] = Counter()

    def __call__(self, sentence: Sentence) -> Mentions:
        words = sentence.words
        mentions: Mentions = {}
        hits = self._search(words)
        headline = bool(hits) and is_headline(words)
        taken: set[int] = set()
        for _, start, end, spellings in sorted(hits):
            # Every name taken is at least as long as this one, so it would cover an end.
            if start in taken or end - 1 in taken:
                continue
            fits = self._word_fits if end - start == 1 else self._phrase_fits
            names = []
            types: Types = ()
            for spelling, listed in spellings:
                if fits(spelling, listed, words, start, end, headline):
                    names.append(spelling)
                    types = union(types, listed) if types else listed
            if not names:
                continue
            taken.update(range(start, end))
            if objection := self._objection(sentence, start, end, headline):
                self.passed_over[objection] += 1
            else:
                mentions[start, end] = types
                for name in names:
                    self.marked[name] += 1
        return mentions

    def _objection(self, sentence: Sentence, start: int, end: int, headline: bool) -> str | None:
        words, neutral = sentence.words, self._is_neutral
        before = start - 2 if start and words[start - 1] == "the" else start - 1
        if (
            (before < 0 or neutral[words[before]])
            and (end == len(words) or neutral[words[end]])
            and words[start].lower() not in english.MONTHS
        ):
            return None
        context = Context(sentence, self._usage, headline)
        if context.is_date(start, end):
            return "dates"
        return "parts of longer names" if context.is_in_longer_name(start, end) else None

    def _word_fits(
        self, spelling: str, types: Types, words: list[str], start: int, end: int, headline: bool
    ) -> bool:
        """Whether `words[start:end]` is the name listed as `spelling`, and not ordinary words."""
        usage = self._usage
        word = words[start]
        if spelling.islower() and types not in self._proper_types:
            return not usage.is_stop_word(word)
        if word.islower():
            return False
        if headline:
            return not usage.is_stop_word(word) and not usage.is_ordinary(word)
        if word.isupper() and spelling.isupper():
            return True
        if word != spelling and not spelling.islower() and word.lower() == spelling.lower():
            # "Nato" is NATO and "TOYOTA" is Toyota, but "Us" is not US, nor "SAM" Sam.
            return len(word) > 3 and not usage.is_ordinary(word)
        if word.lower() in english.NAME_LIKE_STOP_WORDS:
            return not opens_sentence(words, start) or self._is_subject(words, start)
        if opens_sentence(words, start):
            return not usage.is_ordinary(word)
        return not usage.is_stop_word(word)

    def _phrase_fits(
        self, spelling: str, types: Types, words: list[str], start: int, end: int, headline: bool
    ) -> bool:
        usage = self._usage
        phrase = words[start:end]
        if "".join(phrase) == spelling.replace(" ", "") and not (spelling.islower() or headline):
            return True
        content = [word for word in phrase if word[0].isalnum() and not usage.is_stop_word(word)]
        if headline and all(map(usage.is_ordinary, content)) or not content:
            return False
        if self._text_is_lower_case or spelling.islower() and types not in self._proper_types:
            return True
        return not any(map(str.islower, [phrase[0], phrase[-1], *content]))

    def _is_subject(self, words: list[str], index: int) -> bool:
        """Tells "May said" and "May is" from "May I" and "May peace come"."""
        after = words[index + 1] if index + 1 < len(words) else ""
        return after in english.AFTER_SUBJECTS or after.islower() and after.endswith("ed")

    def _find_proper_types(self, sample: list[Sentence]) -> set[Types]:
        """The types whose names the text mostly capitalises: cities, say, but not drugs."""
        leaning: Counter[Spellings] = Counter()
        for words, _ in sample:
            for _, start, end, spellings in self._search(words):
                if not all(map(self._usage.is_stop_word, words[start:end])):
                    leaning[spellings] += -1 if "".join(words[start:end]).islower() else 1
        votes: defaultdict[Types, int] = defaultdict(int)
        for spellings, capitals in leaning.items():
            for _, types in spellings:
                votes[types] += 1 if capitals >= 0 else -1
        return {types for types, vote in votes.items() if vote >= 0}
