"""Learning types from words: their names, descriptions and example names."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY, PARTIAL
from ..models.torch_layer import shim_of
from ..models.typer import traits_of
from ..taxonomy.arrays import Floats
from ..taxonomy.entries import TypeEntry
from ..taxonomy.tree import TypeTree
from .gold import Gold
from .label_embeddings import fit_rows, rebuild_head
from .state import TyperState

# The text before a mention, the mention, and the text after.
Sentence = tuple[str, str, str]

MAX_EXAMPLE_NAMES = 20
# A name that no list has, and that looks like no kind of thing.
STAND_IN = "Xqzv"
# A type borrows up to this many sentences, shared by a softmax over the cosines of the words.
BORROWED = 24
SHARPNESS = 20.0
# With a cosine below this, a known type has little to lend.
UNRELATED = 0.3


def add_types(state: TyperState, vocab: Vocab, new: Sequence[TypeEntry]) -> TyperState:
    """The state with more types. The others keep their weights."""
    tree = TypeTree([*state.tree.labels, *(entry.path for entry in new)], state.tree.counts)
    columns = rebuild_head(state.model, tree, state.tree)
    entries = state.entries | {entry.path: entry for entry in new}
    state = replace(state, decoder=replace(state.decoder, tree=tree), entries=entries)
    if traits_of(state.model).wraps_tok2vec or not any(e.is_described for e in entries.values()):
        return state
    examples = word_examples(vocab, tree, entries.values())
    if any(entry.is_described for entry in new):
        fit_types(state, columns, examples)
    return replace(state, rehearsal_examples=examples)


def word_examples(vocab: Vocab, tree: TypeTree, entries: Iterable[TypeEntry]) -> list[Example]:
    """Made-up sentences for each leaf, and for any other type that has example names."""
    described = _with_words(tree, entries)
    return _as_examples(vocab, [(own.path, text) for own in described for text in _sentences(own)])


def borrowed_examples(
    vocab: Vocab, state: TyperState, known: Sequence[TypeEntry], wanted: Collection[str]
) -> list[Example]:
    """For each `wanted` type, sentences made from the `known` types that have words like its own.

    The encoder was trained on those types, so their names show it more than a description can.
    """
    embed = traits_of(state.model).embed_words
    new = [own for own in _with_words(state.tree, state.entries.values()) if own.path in wanted]
    if not (embed and new and known):
        return []
    stop_words = spacy.util.get_lang_class(vocab.lang or "xx").Defaults.stop_words
    words = [
        [word for word in re.findall(r"\w+", text) if word not in stop_words] or [text]
        for text in (f"{own.name} {own.description}".lower() for own in (*new, *known))
    ]
    starts = np.cumsum([0, *map(len, words[:-1])])
    vectors = _unit(embed(state.model, [word for own in words for word in own]))
    meanings = _unit(np.add.reduceat(vectors, starts))
    likeness = meanings[: len(new)] @ meanings[len(new) :].T
    odds = np.exp(SHARPNESS * likeness)
    counts = (
        BORROWED * odds / (odds.sum(axis=1, keepdims=True) + np.exp(SHARPNESS * UNRELATED))
    ).round()
    sentences = [
        (new[row].path, text)
        for row, column in zip(*counts.nonzero(), strict=True)
        for text in islice(cycle(_shown(known[column])), int(counts[row, column]))
    ]
    return _as_examples(vocab, sentences)


def fit_types(state: TyperState, columns: list[int], examples: Sequence[Example]) -> None:
    """Fit the label embeddings in `columns` to the examples."""
    gold = Gold.read(examples)
    if columns and any(gold.types):
        device = shim_of(state.model.get_ref("head")).device
        vectors = state.model.get_ref("encoder").predict(gold.mentions)
        targets = gold.targets(state.tree, device, multi_path=False)
        fit_rows(state.model, state.decoder, columns, vectors, targets)


def _sentences(entry: TypeEntry) -> Iterator[Sentence]:
    """None is of any one language."""
    yield "", entry.name, ""
    if entry.description:
        yield "", entry.description, ""
        yield "", entry.name, f", {entry.description}"
    for example in entry.examples[:MAX_EXAMPLE_NAMES]:
        yield "", example, ""
        yield entry.name, example, ""
        yield "", example, f", {entry.description or entry.name}"


def _shown(entry: TypeEntry) -> list[Sentence]:
    in_context = [(entry.name, STAND_IN, ""), ("", STAND_IN, f", {entry.description}")]
    return [*(("", name, "") for name in entry.examples), *in_context]


def _with_words(tree: TypeTree, entries: Iterable[TypeEntry]) -> list[TypeEntry]:
    given = {entry.path: entry for entry in entries}
    every = (given.get(path, TypeEntry(path)) for path in tree.labels)
    return [
        own for own, is_leaf in zip(every, tree.is_leaf, strict=True) if is_leaf or own.examples
    ]


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


def _as_examples(vocab: Vocab, sentences: Iterable[tuple[str, Sentence]]) -> list[Example]:
    nlp, examples = spacy.blank(vocab.lang or "xx", vocab=vocab), []
    for path, sentence in sentences:
        parts = [[token.text for token in nlp.make_doc(text)] for text in sentence]
        if parts[1]:
            doc = Doc(vocab, words=[word for part in parts for word in part])
            doc.spans[GOLD_KEY] = [Span(doc, len(parts[0]), len(parts[0]) + len(parts[1]), path)]
            doc.spans[GOLD_KEY].attrs[PARTIAL] = True
            examples.append(Example(doc, doc))
    return examples
