"""Finding a gazetteer's names in a sentence. A missed name costs less than a wrong one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress, count

from ...taxonomy.paths import deepest
from ..typed import Mentions
from . import english
from .context import Context, opens_sentence
from .gazetteer import Gazetteer, Types
from .sentences import Memo, Sentence, name_pieces
from .usage import Usage, is_headline


class Matcher:
    def __init__(self, gazetteer: Gazetteer, usage: Usage, sample: list[Sentence]) -> None:
        """`usage` has observed `sample`, which shows how the text treats capitals."""
        self._gazetteer = gazetteer
        self._usage = usage
        self._text_is_lower_case = usage.is_lower_case()
        self._keys: Memo[str, str] = Memo(lambda word: " ".join(name_pieces(word)))
        self._may_start = Memo(self._may_start_name)
        self._proper_types = self._find_proper_types(sample) if gazetteer.is_lower_case else set()
        # How often each spelling in the gazetteer was marked, and why other matches were not.
        self.marked: Counter[str] = Counter()
        self.passed_over: Counter[str] = Counter()

    def __call__(self, sentence: Sentence) -> Mentions:
        words = sentence.words
        hits = list(self._hits(words))
        if not hits:
            return {}
        headline = is_headline(words)
        context = Context(sentence, self._usage, headline)
        mentions: Mentions = {}
        taken: set[int] = set()
        for _, start, end, key in sorted(hits):
            # Every name taken is at least as long as this one, so it would cover an end.
            if start in taken or end - 1 in taken:
                continue
            spellings = [
                (spelling, types)
                for spelling, types in self._gazetteer.index[key]
                if self._case_fits(spelling, types, words, start, end, headline)
            ]
            if not spellings:
                self.passed_over["ordinary words"] += 1
                continue
            taken.update(range(start, end))
            if context.is_in_longer_name(start, end):
                self.passed_over["parts of longer names"] += 1
            elif context.is_date(start, end):
                self.passed_over["dates"] += 1
            else:
                for spelling, types in spellings:
                    self.marked[spelling] += 1
                    earlier = mentions.get((start, end))
                    mentions[start, end] = tuple(deepest(earlier + types)) if earlier else types
        return mentions

    def _hits(self, words: list[str]) -> Iterator[tuple[int, int, int, str]]:
        """Each run of words with a name's letters, as minus its length, start, end and key."""
        index, keys = self._gazetteer.index, self._keys
        for start in compress(count(), map(self._may_start.__getitem__, words)):
            key, end = keys[words[start]], start + 1
            while (spellings := index.get(key)) is not None:
                if spellings:
                    yield start - end, start, end, key
                if end == len(words):
                    break
                key, end = f"{key} {keys[words[end]]}", end + 1

    def _may_start_name(self, word: str) -> bool:
        key = self._keys[word]
        if key not in self._gazetteer.index:
            return False
        listed_so = key.partition(" ")[0] in self._gazetteer.lower_case_starts
        return listed_so or self._text_is_lower_case or not word.islower()

    def _case_fits(
        self, spelling: str, types: Types, words: list[str], start: int, end: int, headline: bool
    ) -> bool:
        """Whether `words[start:end]` is the name listed as `spelling`, and not ordinary words."""
        usage = self._usage
        word = words[start]
        if end - start > 1:
            return self._phrase_fits(spelling, types, words, start, end, headline)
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
        content = [word for word in phrase if word[0].isalnum() and not usage.is_stop_word(word)]
        letters = "".join(phrase)
        if letters == spelling.replace(" ", "") and not spelling.islower() and not headline:
            return True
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
        leaning: Counter[str] = Counter()
        for words, _ in sample:
            for _, start, end, key in self._hits(words):
                if not all(map(self._usage.is_stop_word, words[start:end])):
                    leaning[key] += -1 if "".join(words[start:end]).islower() else 1
        votes: defaultdict[Types, int] = defaultdict(int)
        for key, capitals in leaning.items():
            for _, types in self._gazetteer.index[key]:
                votes[types] += 1 if capitals >= 0 else -1
        return {types for types, vote in votes.items() if vote >= 0}
