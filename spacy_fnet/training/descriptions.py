"""Learning types from words: their names, descriptions and example names."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY, PARTIAL
from ..models.torch_layer import shim_of
from ..models.typer import traits_of
from ..taxonomy.entries import TypeEntry
from ..taxonomy.tree import TypeTree
from .gold import Gold
from .label_embeddings import fit_rows, rebuild_head
from .state import TyperState

MAX_EXAMPLE_NAMES = 20


def add_types(state: TyperState, vocab: Vocab, new: Sequence[TypeEntry]) -> TyperState:
    """The state with more types. The others keep their weights."""
    tree = TypeTree([*state.tree.labels, *(entry.path for entry in new)], state.tree.counts)
    columns = rebuild_head(state.model, tree, state.tree)
    entries = state.entries | {entry.path: entry for entry in new}
    state = replace(state.with_decoder(tree=tree), entries=entries)
    if traits_of(state.model).wraps_tok2vec or not any(e.is_described for e in entries.values()):
        return state
    examples = word_examples(vocab, tree, entries.values())
    if any(entry.is_described for entry in new):
        fit_types(state, columns, examples)
    return replace(state, rehearsal_examples=examples)


def word_examples(vocab: Vocab, tree: TypeTree, entries: Iterable[TypeEntry]) -> list[Example]:
    """Made-up sentences for each leaf, and for any other type that has example names."""
    nlp = spacy.blank(vocab.lang or "xx", vocab=vocab)
    given = {entry.path: entry for entry in entries}
    examples = []
    for path, is_leaf in zip(tree.labels, tree.is_leaf, strict=True):
        entry = given.get(path, TypeEntry(path))
        for before, mention, after in _sentences(entry) if is_leaf or entry.examples else ():
            parts = [
                [token.text for token in nlp.make_doc(text)] for text in (before, mention, after)
            ]
            if parts[1]:
                doc = Doc(vocab, words=[word for part in parts for word in part])
                span = doc[len(parts[0]) : len(parts[0]) + len(parts[1])]
                span.label_ = path
                doc.spans[GOLD_KEY] = [span]
                doc.spans[GOLD_KEY].attrs[PARTIAL] = True
                examples.append(Example(doc, doc))
    return examples


def fit_types(state: TyperState, columns: list[int], examples: Sequence[Example]) -> None:
    """Fit the label embeddings in `columns` to the examples."""
    gold = Gold.read(examples)
    if columns and any(gold.types):
        device = shim_of(state.model.get_ref("head")).device
        vectors = state.model.get_ref("encoder").predict(gold.mentions)
        targets = gold.targets(state.tree, device, multi_path=False)
        fit_rows(state.model, state.decoder, columns, vectors, targets)


def _sentences(entry: TypeEntry) -> Iterator[tuple[str, str, str]]:
    """The text before a mention, the mention, and the text after. None is of any one language."""
    yield "", entry.name, ""
    if entry.description:
        yield "", entry.description, ""
        yield "", entry.name, f", {entry.description}"
    for example in entry.examples[:MAX_EXAMPLE_NAMES]:
        yield "", example, ""
        yield entry.name, example, ""
        yield "", example, f", {entry.description or entry.name}"
