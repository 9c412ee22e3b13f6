"""Evidence about a match: how the text capitalises each word, and the words round the match."""

from collections import Counter
from collections.abc import Collection
from itertools import chain

from . import english
from .tokenising import TokenisedSentence

# After these a capital may only be starting a quotation or clause.
OPENING_MARKS = frozenset(['"', "“", "„", "‘", "'", "«", "``", ":", "—", "--", "•", "*"])
HYPHENS = frozenset("-‐")


def is_neutral(word: str) -> bool:
    """Whether the word can't be part of a name or a date next to it."""
    return not (word[0].isupper() or word[0].isdigit() or word in english.LINKS or word in HYPHENS)


def opens_sentence(words: list[str], index: int) -> bool:
    if index == 0 or words[index - 1] in OPENING_MARKS:
        return True
    return index <= 3 and not any(word[0].isalpha() for word in words[:index])


def is_headline(words: list[str]) -> bool:
    """Whether the sentence is all in capitals, which then mark no name."""
    return not any(map(str.islower, words)) and "".join(words).isupper()


class CaseCounts:
    """How often the text has each word in each case, which tells names from ordinary words."""

    def __init__(self, stop_words: Collection[str]) -> None:
        self.stop_words = stop_words
        # Each word as written, away from the start of a sentence.
        self._counts: Counter[str] = Counter()

    def observe(self, sentences: list[TokenisedSentence]) -> None:
        self._counts.update(chain.from_iterable(words[1:] for words, _ in sentences))

    def is_lower_case(self) -> bool:
        """Whether the text has been put in lower case. A short text is assumed not to be."""
        lower = sum(count for word, count in self._counts.items() if word.islower())
        capitalised = sum(count for word, count in self._counts.items() if word.istitle())
        return lower >= 200 and capitalised < 0.002 * lower

    def is_stop_word(self, word: str) -> bool:
        return word.lower() in self.stop_words

    def is_ordinary(self, word: str) -> bool:
        """Whether the word is mostly in lower case. One or two uses prove little."""
        lower = word.lower()
        return lower in self.stop_words or self._counts[lower] > self._counts[word.title()] + 2

    def is_capitalised(self, word: str) -> bool:
        """Whether the word mostly has a capital."""
        return self._counts[word.title()] > self._counts[word.lower()]

    def is_never_capitalised(self, word: str) -> bool:
        """Whether a capital is so rare that it can only be due to starting a sentence."""
        return self._counts[word.lower()] > 10 * self._counts[word.title()] + 1


class NameContext:
    """Tells whether the neighbours of a match make it a date, or part of a longer name."""

    def __init__(self, sentence: TokenisedSentence, cases: CaseCounts, headline: bool) -> None:
        self._words, self._spaces = sentence
        self._cases = cases
        self._headline = headline

    def is_date(self, start: int, end: int) -> bool:
        if end - start > 1 or self._lower(start) not in english.MONTHS:
            return False
        before, after = self._lower(start - 1), self._lower(end)
        return before in english.BEFORE_MONTHS or before[:1].isdigit() or after[:1].isdigit()

    def is_in_longer_name(self, start: int, end: int) -> bool:
        """As Washington is in "Washington Redskins" and in "University of Washington"."""
        if not self._words[start][0].isupper() and not self._words[end - 1][0].isupper():
            return False
        return self._name_goes_on(end) or self._name_began_earlier(start)

    def _name_goes_on(self, index: int) -> bool:
        word = self._lower(index)
        if word in english.LINKS or self._is_hyphen(index):
            return self._is_capitalised(index + 1 + (self._lower(index + 1) == "the"))
        if not self._is_capitalised(index) or word in english.DAYS:
            return False
        if word == "i":
            after = self._lower(index + 1)
            return not after.isalpha() or after == "of"
        return not (word in english.OFFICES and self._is_capitalised(index + 1))

    def _name_began_earlier(self, start: int) -> bool:
        index = start - 1
        if self._lower(index) == "the" and self._lower(index - 1) == "of":
            index -= 1
        if self._lower(index) in english.LINKS or self._is_hyphen(index):
            index -= 1
        word = self._lower(index).rstrip(".")
        if not self._is_capitalised(index) or word in english.TITLES or word in english.DAYS:
            return False
        if word in english.ORDINALS or not opens_sentence(self._words, index):
            return word != "the"
        # A capital at the start proves nothing, but "New" and "Denzel" start names there too.
        if self._cases.is_stop_word(word) or word in english.OPENERS:
            return False
        if word.endswith("s") and self._lower(index + 1) == "of":  # "Shares of Acme"
            return False
        return not self._cases.is_never_capitalised(word)

    def _lower(self, index: int) -> str:
        return self._words[index].lower() if 0 <= index < len(self._words) else ""

    def _is_hyphen(self, index: int) -> bool:
        return self._lower(index) in HYPHENS and not self._spaces[index]

    def _is_capitalised(self, index: int) -> bool:
        if not (0 <= index < len(self._words) and self._words[index][0].isupper()):
            return False
        return not self._headline or self._cases.is_capitalised(self._words[index])
