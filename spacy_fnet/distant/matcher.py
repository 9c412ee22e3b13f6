"""Finding a gazetteer's names in a sentence. A missed name costs less than a wrong one."""

from collections import Counter, defaultdict

from ..io.packing import TypesBySpan
from . import english
from .context import CaseCounts, NameContext, is_headline, is_neutral, opens_sentence
from .gazetteer import Gazetteer, Spellings, Types, union
from .tokenising import Memo, TokenisedSentence, name_parts

# The negated length, so that the longest sorts first, then the start, end and spellings.
Hit = tuple[int, int, int, Spellings]
# For a word that a name may start with: its key, the names that are this word alone and, where
# known, the words that can follow it, which rule out most uses of "the".
NameStart = tuple[str, Spellings, set[str] | None]


class NameSearch:
    """Finds every run of words that has the letters of a listed name, in any case."""

    def __init__(self, gazetteer: Gazetteer, cases: CaseCounts, ignore_case: bool) -> None:
        self._gazetteer = gazetteer
        self._cases = cases
        self._ignore_case = ignore_case
        self._keys: Memo[str, str] = Memo(lambda word: " ".join(name_parts(word)))
        self._first_parts: Memo[str, str] = Memo(lambda word: self._keys[word].partition(" ")[0])
        self._name_starts = Memo(self._name_start)

    def __call__(self, words: list[str]) -> list[Hit]:
        look_up, keys, size = self._gazetteer.index.get, self._keys, len(words)
        first_parts = self._first_parts
        hits = []
        for start, name_start in enumerate(map(self._name_starts.__getitem__, words)):
            if name_start is None:
                continue
            key, alone, next_parts = name_start
            end = start + 1
            if alone:
                hits.append((-1, start, end, alone))
            if next_parts and end < size and first_parts[words[end]] not in next_parts:
                continue
            while end < size:
                key, end = f"{key} {keys[words[end]]}", end + 1
                if (spellings := look_up(key)) is None:
                    break
                # Where a name is listed with its article and without, the article is left out.
                if spellings and not (words[start] == "the" and look_up(key.removeprefix("the "))):
                    hits.append((start - end, start, end, spellings))
        return hits

    def _name_start(self, word: str) -> NameStart | None:
        key = self._keys[word]
        if (spellings := self._gazetteer.index.get(key)) is None:
            return None
        if self._ignore_case or not word.islower():
            return key, spellings, None
        first_part, _, rest = key.partition(" ")
        if not (next_parts := self._gazetteer.lower_case_starts.get(first_part)):
            return None
        if self._cases.is_stop_word(word):
            spellings = ()
        return key, spellings, None if rest else next_parts


class NameMatcher:
    """Keeps the longest matches whose capitals and neighbours fit the listed name."""

    def __init__(
        self, gazetteer: Gazetteer, cases: CaseCounts, sample: list[TokenisedSentence]
    ) -> None:
        """`cases` has observed `sample`, which shows how the text treats capitals."""
        self._cases = cases
        self._text_is_lower_case = cases.is_lower_case()
        self._search = NameSearch(gazetteer, cases, ignore_case=self._text_is_lower_case)
        self._is_neutral = Memo(is_neutral)
        self._proper_types = self._find_proper_types(sample) if gazetteer.is_lower_case else set()
        # How often each spelling in the gazetteer was marked, and why other matches were not.
        self.marked: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()

    def __call__(self, sentence: TokenisedSentence) -> TypesBySpan:
        words = sentence.words
        mentions: TypesBySpan = {}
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
            if reason := self._reason_to_skip(sentence, start, end, headline):
                self.skipped[reason] += 1
            else:
                mentions[start, end] = types
                for name in names:
                    self.marked[name] += 1
        return mentions

    def _reason_to_skip(
        self, sentence: TokenisedSentence, start: int, end: int, headline: bool
    ) -> str | None:
        words, neutral = sentence.words, self._is_neutral
        before = start - 2 if start and words[start - 1] == "the" else start - 1
        if (
            (before < 0 or neutral[words[before]])
            and (end == len(words) or neutral[words[end]])
            and words[start].lower() not in english.MONTHS
        ):
            return None
        context = NameContext(sentence, self._cases, headline)
        if context.is_date(start, end):
            return "dates"
        return "parts of longer names" if context.is_in_longer_name(start, end) else None

    def _word_fits(
        self, spelling: str, types: Types, words: list[str], start: int, end: int, headline: bool
    ) -> bool:
        """Whether `words[start:end]` is the name listed as `spelling`, and not ordinary words."""
        cases = self._cases
        word = words[start]
        if spelling.islower() and types not in self._proper_types:
            return not cases.is_stop_word(word)
        if word.islower():
            return False
        if headline:
            return not cases.is_stop_word(word) and not cases.is_ordinary(word)
        if word.isupper() and spelling.isupper():
            return True
        if word != spelling and not spelling.islower() and word.lower() == spelling.lower():
            # "Nato" is NATO and "TOYOTA" is Toyota, but "Us" is not US, nor "SAM" Sam.
            return len(word) > 3 and not cases.is_ordinary(word)
        if word.lower() in english.NAME_LIKE_STOP_WORDS:
            return not opens_sentence(words, start) or self._is_subject(words, start)
        if opens_sentence(words, start):
            return not cases.is_ordinary(word)
        return not cases.is_stop_word(word)

    def _phrase_fits(
        self, spelling: str, types: Types, words: list[str], start: int, end: int, headline: bool
    ) -> bool:
        cases = self._cases
        phrase = words[start:end]
        if "".join(phrase) == spelling.replace(" ", "") and not (spelling.islower() or headline):
            return True
        content = [word for word in phrase if word[0].isalnum() and not cases.is_stop_word(word)]
        if headline and all(map(cases.is_ordinary, content)) or not content:
            return False
        if self._text_is_lower_case or spelling.islower() and types not in self._proper_types:
            return True
        return not any(map(str.islower, [phrase[0], phrase[-1], *content]))

    def _is_subject(self, words: list[str], index: int) -> bool:
        """Tells "May said" and "May is" from "May I" and "May peace come"."""
        after = words[index + 1] if index + 1 < len(words) else ""
        return after in english.AFTER_SUBJECTS or after.islower() and after.endswith("ed")

    def _find_proper_types(self, sample: list[TokenisedSentence]) -> set[Types]:
        """The types whose names the text mostly capitalises: cities, say, but not drugs."""
        capital_margins: Counter[Spellings] = Counter()
        for words, _ in sample:
            for _, start, end, spellings in self._search(words):
                if not all(map(self._cases.is_stop_word, words[start:end])):
                    capital_margins[spellings] += -1 if "".join(words[start:end]).islower() else 1
        votes: defaultdict[Types, int] = defaultdict(int)
        for spellings, capitals in capital_margins.items():
            for _, types in spellings:
                votes[types] += 1 if capitals >= 0 else -1
        return {types for types, vote in votes.items() if vote >= 0}
