"""How the text being labelled capitalises each word, which tells names from ordinary words."""

from collections import Counter
from collections.abc import Collection
from itertools import chain

from .sentences import Sentence


def is_headline(words: list[str]) -> bool:
    """Whether the sentence is all in capitals, which then mark no name."""
    return not any(map(str.islower, words)) and "".join(words).isupper()


class Usage:
    def __init__(self, stop_words: Collection[str]) -> None:
        self.stop_words = stop_words
        # Each word as written, away from the start of a sentence.
        self._counts: Counter[str] = Counter()

    def observe(self, sentences: list[Sentence]) -> None:
        self._counts.update(chain.from_iterable(words[1:] for words, _ in sentences))

    def is_lower_case(self) -> bool:
        """Whether there is enough text to tell that it keeps no capitals."""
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
        """Or so seldom that a capital must be due to its place."""
        return self._counts[word.lower()] > 10 * self._counts[word.title()] + 1
