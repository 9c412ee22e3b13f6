"""The features of a slot: a place in a document that a name or a type noun fills."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..parsing.analysis import DocAnalysis, DocEntity, TypeNoun

MAX_MENTIONS = 8
WINDOW = 8
TOPIC_WORDS = 6
CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ"})


class Slot(NamedTuple):
    """The places of one noun or entity, and the tokens that would give its type away."""

    places: list[tuple[int, int, int]]  # start, end, root
    hidden: frozenset[int]
    entity: DocEntity | None = None


def noun_slot(noun: TypeNoun) -> Slot:
    return Slot([(noun.start, noun.end, noun.end - 1)], frozenset(range(noun.start, noun.end)))


def entity_slot(analysis: DocAnalysis, entity: DocEntity) -> Slot:
    """Descriptions are hidden, so that the model learns to type names that have none."""
    places = [(name.start, name.end, name.root) for name in entity.mentions[:MAX_MENTIONS]]
    return Slot(places, frozenset(description_tokens(analysis, entity)), entity)


def description_tokens(analysis: DocAnalysis, entity: DocEntity) -> set[int]:
    tokens: set[int] = set()
    for noun, name_root in entity.modifiers.items():
        tokens.update(range(noun.start, noun.end), analysis.parse.phrase(noun.end - 1, name_root))
    return {token for token in tokens if analysis.entity_at.get(token) is not entity}


class SlotFeatures:
    def __init__(self, analysis: DocAnalysis) -> None:
        self.analysis = analysis
        self.parse = analysis.parse

    def of(self, slot: Slot) -> tuple[list[str], list[str]]:
        """The slot's direct features (its relations and words), and those of its surroundings."""
        direct: list[str] = []
        around = [f"topic={word}" for word in self.topic]
        for start, end, root in slot.places:
            direct += self._relations(root, slot.hidden)
            around += self._neighbours(start, end, root, slot.hidden)
        if not slot.entity:
            return direct, [*around, "noun"]
        words = slot.entity.key.split()
        direct += [f"word={word}" for word in words] + [f"last={word}" for word in words[-1:]]
        coarse = slot.entity.coarse
        shape = self.parse.words[slot.places[0][0]]
        around += [
            "name",
            f"coarse={coarse}",
            f"size={min(len(words), 4)},{coarse}",
            f"upper={shape.isupper()},{coarse}",
            f"mentions={len(slot.entity.mentions).bit_length()},{coarse}",
            f"position={slot.places[0][0].bit_length() // 2},{coarse}",
            f"ending={slot.entity.key[-3:]}",
        ]
        return direct, around

    def role(self, root: int, hidden: frozenset[int]) -> tuple[int, str]:
        """The token that stands for the slot in its sentence, and the word that governs it."""
        parse = self.parse
        token = self.analysis.grammar.first_conjunct(parse, root)
        if parse.heads[token] in hidden:  # the name's head is its description
            token = parse.heads[token]
        return token, self._word(parse.heads[token], hidden) if parse.heads[token] != token else ""

    def beside(self, token: int, step: int, hidden: frozenset[int]) -> str:
        while token in hidden:
            token += step
        return self._word(token, hidden) if 0 <= token < len(self.parse) else ""

    def _word(self, token: int, hidden: frozenset[int]) -> str:
        return "" if token in hidden else self._words[token]

    def _relations(self, root: int, hidden: frozenset[int]) -> list[str]:
        parse = self.parse
        token, governor = self.role(root, hidden)
        dep, head = parse.deps[token], parse.heads[token]
        found = []
        if governor and parse.pos[head] == "ADP":
            found.append(f"{dep}<{governor}<{self._word(parse.heads[head], hidden)}")
        elif governor:
            found.append(f"{dep}<{governor}")
        for side, verb, others in self._clauses_at.get(root, ()):
            found.append(f"{side}:{parse.lemmas[verb]}")
            for other in others[:3]:
                if other not in hidden:
                    found.append(f"{side}:{parse.lemmas[verb]}:{self._words[other]}")
                    found.append(f"{side}::{parse.lemmas[other]}")
        return found

    def _neighbours(self, start: int, end: int, root: int, hidden: frozenset[int]) -> list[str]:
        parse = self.parse
        token, governor = self.role(root, hidden)
        dep, head = parse.deps[token], parse.heads[token]
        found = [
            f"dep={dep}",
            f"governor={governor}",
            f"before={self.beside(start - 1, -1, hidden)}",
            f"after={self.beside(end, 1, hidden)}",
        ]
        for mark, relatives in ((">", parse.children[root]), (dep, parse.children[head])):
            for other in relatives[:10]:
                if other not in hidden and not start <= other < end and other != token:
                    found.append(f"{mark}{parse.deps[other]}={self._words[other]}")
                    if parse.pos[other] == "ADP" and parse.children[other]:
                        inner = self._word(parse.children[other][0], hidden)
                        found.append(f"{mark}{self._words[other]}={inner}")
        window = [*range(max(0, start - WINDOW), start), *range(end, min(len(parse), end + WINDOW))]
        content = (i for i in window if parse.pos[i] in CONTENT and i not in hidden)
        return found + [f"near={parse.lemmas[i]}" for i in content]

    @cached_property
    def _words(self) -> list[str]:
        """Lemmas, with each name reduced to its coarse type."""
        words = self.parse.lemmas.copy()
        for token, entity in self.analysis.entity_at.items():
            words[token] = entity.coarse.upper()
        return words

    @cached_property
    def _clauses_at(self) -> dict[int, list[tuple[str, int, Sequence[int]]]]:
        found: dict[int, list[tuple[str, int, Sequence[int]]]] = defaultdict(list)
        for subjects, verb, objects in self.analysis.clauses:
            for token in subjects:
                found[token].append(("subject", verb, objects))
            for token in objects:
                found[token].append(("object", verb, subjects))
        return found

    @cached_property
    def topic(self) -> list[str]:
        """The document's commonest nouns. Type nouns are left out: one of them may be hidden."""
        typed = {i for noun in self.analysis.nouns.values() for i in range(noun.start, noun.end)}
        pos, lemmas = self.parse.pos, self.parse.lemmas
        counts = Counter(lemmas[i] for i, tag in enumerate(pos) if tag == "NOUN" and i not in typed)
        return [word for word, _ in counts.most_common(TOPIC_WORDS)]
