"""Choosing the nouns that are types. Every rule uses counts, so none is tied to a domain."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ..parsing.analysis import TypeVocabulary
from ..parsing.grammar import Grammar
from ..parsing.names import PERSON, UNLABELLED
from ..settings import InductionSettings
from .word_counts import WordCounts, Words

# Shares of a word's occurrences.
UNIT_SHARE = 0.45  # after a number: "pct", "yard"
COMMON_NOUN_SHARE = 0.1  # as a common noun, or else it is part of names: "Corp"
TITLE_SHARE = 0.25  # as a title, which admits a word that is always capitalised: "Senator"
BOUND_SHARE = 0.25  # before one noun, with which it then forms a type: "vice president"
LOOSE_SHARE = 0.12  # the same, enough for a large part of that noun's names: "chief executive"
DOMINANT_SHARE = 0.25
# A type describes names at least this often, relative to the average noun. "Season" doesn't.
MIN_LIFT = 0.5
# Likewise for taking an article or preposition, which formulas ("citation omitted") never do.
MIN_PHRASE_LIFT = 0.25

DescribedNames = set[tuple[str, str]]  # each with its coarse type


def select_types(
    word_counts: WordCounts, grammar: Grammar, settings: InductionSettings
) -> TypeVocabulary:
    counts = LemmaCounts(word_counts)
    needed = settings.names_needed(word_counts.tokens)
    compounds = _compounds(counts, needed)
    names: dict[Words, DescribedNames] = defaultdict(set)
    for words, described in counts.descriptions.items():
        tails = (words[start:] for start in range(len(words)))
        names[next((tail for tail in tails if tail in compounds), words[-1:])] |= described
    chance = MIN_LIFT * sum(map(len, names.values())) / max(word_counts.nouns.total(), 1)
    # The names that a noun describes, less those that it would describe by chance.
    scores = {
        words: len(described) - chance * counts.as_noun[words]
        for words, described in names.items()
        if len({name for name, _ in described}) >= needed
        and _is_content_noun(words, len(described), counts, grammar)
    }
    ranked = sorted((words for words in scores if scores[words] > 0), key=lambda w: (-scores[w], w))
    ranked = ranked[: settings.max_types]
    forms = {
        " ".join((*words[:-1], form)): index
        for index, words in enumerate(ranked)
        for form in sorted({words[-1], *counts.forms[words[-1]]})
    }
    coarse = [_coarse_type(words[-1], names[words], counts) for words in ranked]
    return TypeVocabulary([" ".join(words) for words in ranked], forms, coarse)


class LemmaCounts:
    """Word counts with each noun's inflections added together."""

    def __init__(self, word_counts: WordCounts) -> None:
        self.word_counts = word_counts
        self.phrase_share = word_counts.in_phrase.total() / max(word_counts.nouns.total(), 1)
        # A title belongs to its name's phrase.
        self.in_phrase = word_counts.in_phrase + Counter(
            words[-1] for words, _ in word_counts.before_people
        )
        self._lemmas = dict(reversed([pair for pair, _ in word_counts.nouns.most_common()]))
        self.forms: dict[str, list[str]] = defaultdict(list)
        for form, lemma in self._lemmas.items():
            self.forms[lemma].append(form)
        self.as_noun: Counter[Words] = Counter()
        for (form, _), count in word_counts.nouns.items():
            self.as_noun[self._lemmatise((form,))] += count
        self.leading: Counter[str] = Counter()  # the commonest compound that a word begins
        for words, count in word_counts.compounds.items():
            self.as_noun[self._lemmatise(words)] += count
            self.leading[words[0]] = max(self.leading[words[0]], count)
        self.descriptions: dict[Words, DescribedNames] = defaultdict(set)
        for words, name, coarse in word_counts.descriptions:
            self.descriptions[self._lemmatise(words)].add((name, coarse))
        # Once taken for a noun, "running back" counts also where it was taken for a verb.
        attested = {words[-2:] for words in self.descriptions}
        for words, name in word_counts.before_people:
            if words in attested:
                self.descriptions[words].add((name, PERSON))

    def _lemmatise(self, words: Words) -> Words:
        return (*words[:-1], self._lemmas.get(words[-1], words[-1]))

    def total(self, counts: Counter[str], lemma: str) -> int:
        return sum(counts[form] for form in {lemma, *self.forms[lemma]})


def _compounds(counts: LemmaCounts, needed: int) -> set[Words]:
    names: dict[Words, DescribedNames] = defaultdict(set)
    for words, described in counts.descriptions.items():
        for start in range(len(words)):
            names[words[start:]] |= described
    kept: set[Words] = set()
    for words in sorted(names, key=len):
        if len(words) == 1 or len(names[words]) < needed:
            continue
        bound = max(counts.as_noun[words], len(names[words])) / counts.word_counts.words[words[0]]
        share = len(names[words]) / len(names[words[1:]])
        if len(words) > 2:
            keep = bound >= LOOSE_SHARE and share > 0.5
        else:
            keep = bound >= (LOOSE_SHARE if share >= DOMINANT_SHARE else BOUND_SHARE)
        if keep:
            kept.add(words)
    return kept


def _is_content_noun(words: Words, names: int, counts: LemmaCounts, grammar: Grammar) -> bool:
    noun = words[-1]
    if not noun.replace("-", "", 1).isalpha() or noun in grammar.honorifics:
        return False
    occurrences = counts.total(counts.word_counts.words, noun)
    as_noun = counts.as_noun[noun,]
    if counts.total(counts.word_counts.after_number, noun) > UNIT_SHARE * max(as_noun, names):
        return False
    if counts.total(counts.in_phrase, noun) < MIN_PHRASE_LIFT * counts.phrase_share * as_noun:
        return False
    if len(words) > 1:
        return True
    return (
        noun not in grammar.stop_words
        and not (len(noun) < 3 and noun.isascii())
        and (as_noun >= COMMON_NOUN_SHARE * occurrences or names >= TITLE_SHARE * occurrences)
        and counts.leading[noun] < 2 * BOUND_SHARE * occurrences  # "vice" alone is a broken parse
    )


def _coarse_type(noun: str, names: Iterable[tuple[str, str]], counts: LemmaCounts) -> str:
    """The commonest label of its names, corrected by pronouns: a club is "which", not "who"."""
    votes = Counter(coarse for _, coarse in sorted(names))
    forms = {noun, *counts.forms[noun]}
    who, which = (
        sum(counts.word_counts.pronouns[f, person] for f in forms) for person in (True, False)
    )
    if who > 2 * which + 3 and votes[PERSON] > 0.3 * votes.total():
        return PERSON
    if which > 3 * who + 3 and votes[PERSON] < 0.8 * votes.total():
        del votes[PERSON]
    return votes.most_common(1)[0][0] if votes else UNLABELLED
