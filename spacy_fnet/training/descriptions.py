"""Made-up sentences that show a type: its name, its description and its example names."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY, PARTIAL
from ..taxonomy.entries import TypeEntry
from ..taxonomy.tree import TypeTree

MAX_EXAMPLE_NAMES = 20
# A name that no list has, and that looks like no kind of thing.
STAND_IN = "Xqzv"
# What a sentence says about its type, beside a real mention's 1, if it has no real name.
WORD_WEIGHT = 0.4


class MadeUpSentence(NamedTuple):
    path: str
    words: list[str]
    mention: tuple[int, int]
    weight: float


class MadeUpExamples(Sequence[Example]):
    """Each example is built when it is asked for, since a large taxonomy has very many."""

    def __init__(self, vocab: Vocab, sentences: list[MadeUpSentence]) -> None:
        self.vocab, self.sentences = vocab, sentences

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, index: Any) -> Any:
        path, words, (start, end), _ = self.sentences[index]
        doc = Doc(self.vocab, words=words)
        doc.spans[GOLD_KEY] = [Span(doc, start, end, path)]
        doc.spans[GOLD_KEY].attrs[PARTIAL] = True
        return Example(doc, doc)


def entries_to_show(tree: TypeTree, entries: dict[str, TypeEntry]) -> list[TypeEntry]:
    """Each leaf, and any other type that has example names."""
    every = (entries.get(path) or TypeEntry(path) for path in tree.labels)
    return [own for own, leaf in zip(every, tree.is_leaf, strict=True) if leaf or own.examples]


def made_up_sentences(vocab: Vocab, entries: Iterable[TypeEntry]) -> list[MadeUpSentence]:
    tokenizer = spacy.blank(vocab.lang or "xx", vocab=vocab).tokenizer
    split = cache(lambda text: [token.text for token in tokenizer(text)])
    sentences = []
    for entry in entries:
        for *texts, weight in _sentences(entry):
            before, name, after = map(split, texts)
            if name:
                mention = len(before), len(before) + len(name)
                sentences.append(MadeUpSentence(entry.path, before + name + after, mention, weight))
    return sentences


def _sentences(entry: TypeEntry) -> Iterator[tuple[str, str, str, float]]:
    """The text before a mention, the mention, and the text after. None is of any one language."""
    yield "", entry.name, "", WORD_WEIGHT
    yield entry.name, STAND_IN, "", WORD_WEIGHT
    if entry.description:
        yield "", entry.description, "", WORD_WEIGHT
        yield "", entry.name, f", {entry.description}", WORD_WEIGHT
        yield "", STAND_IN, f", {entry.description}", WORD_WEIGHT
    for example in entry.examples[:MAX_EXAMPLE_NAMES]:
        yield "", example, "", 1.0
        # These are for training on. They show nothing that the others have not.
        yield entry.name, example, "", 0.0
        yield "", example, f", {entry.description or entry.name}", 0.0
