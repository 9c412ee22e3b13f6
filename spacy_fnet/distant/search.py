"""Every run of words in a sentence that has the letters of a listed name."""

from .gazetteer import Gazetteer, Spellings
from .sentences import name_pieces
from .speed import Memo
from .usage import Usage

# Minus the length comes first, so that sorting puts the longest first. Then start and end.
Hit = tuple[int, int, int, Spellings]
# For a word that a name may start with: its key, the names that are this word alone and, where
# known, the pieces that can follow it, which rule out most uses of "the".
Opening = tuple[str, Spellings, set[str] | None]


class Search:
    def __init__(self, gazetteer: Gazetteer, usage: Usage, ignore_case: bool) -> None:
        self._gazetteer = gazetteer
        self._usage = usage
        self._ignore_case = ignore_case
        self._keys: Memo[str, str] = Memo(lambda word: " ".join(name_pieces(word)))
        self._first_pieces: Memo[str, str] = Memo(lambda word: self._keys[word].partition(" ")[0])
        self._openings = Memo(self._opening)

    def __call__(self, words: list[str]) -> list[Hit]:
        look_up, keys, size = self._gazetteer.index.get, self._keys, len(words)
        first_pieces = self._first_pieces
        hits = []
        for start, opening in enumerate(map(self._openings.__getitem__, words)):
            if opening is None:
                continue
            key, alone, next_pieces = opening
            end = start + 1
            if alone:
                hits.append((-1, start, end, alone))
            if next_pieces and end < size and first_pieces[words[end]] not in next_pieces:
                continue
            while end < size:
                key, end = f"{key} {keys[words[end]]}", end + 1
                if (spellings := look_up(key)) is None:
                    break
                # Where a name is listed with its article and without, the article is left out.
                if spellings and not (words[start] == "the" and look_up(key.removeprefix("the "))):
                    hits.append((start - end, start, end, spellings))
        return hits

    def _opening(self, word: str) -> Opening | None:
        key = self._keys[word]
        if (spellings := self._gazetteer.index.get(key)) is None:
            return None
        if self._ignore_case or not word.islower():
            return key, spellings, None
        first_piece, _, rest = key.partition(" ")
        if not (next_pieces := self._gazetteer.lower_case_starts.get(first_piece)):
            return None
        if self._usage.is_stop_word(word):
            spellings = ()
        return key, spellings, None if rest else next_pieces
