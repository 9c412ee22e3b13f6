"""Adding types to a trained model, whose other types keep their weights."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.vocab import Vocab

from ..models.typer import traits_of
from ..taxonomy.entries import TypeEntry
from ..taxonomy.matching import without_article
from ..taxonomy.paths import lineage
from ..taxonomy.tree import TypeTree
from . import source_types
from .descriptions import MadeUpExamples, entries_to_show, made_up_sentences
from .gold import Gold
from .label_embeddings import RIDGE, fit_types, rebuild_head
from .state import TyperState

# A new type is told apart from at most this many others: those that its own words get.
MAX_RIVALS = 200
# What a type takes of another that has the same name elsewhere in the tree.
NAMESAKE_SHARE = 0.97
# Beside the 1 of each other type. A new one is usually narrower, and should not win a tie.
NEW_TYPE_WEIGHT = 0.6
# Each is tried in turn, until a third of the type's own sentences get it.
RIDGES = (RIDGE / 10, RIDGE / 100)


class TypeNotLearned(UserWarning):
    """A type was added, and its words do not tell it from the others."""


def add_types(state: TyperState, vocab: Vocab, new: Sequence[TypeEntry]) -> TyperState:
    old = state.tree
    # A former leaf stays an answer, for the mentions that are not of its new subtype.
    stops = [path for path, own in zip(old.labels, old.can_stop, strict=True) if own]
    tree = TypeTree([*old.labels, *(entry.path for entry in new)], old.counts, stops)
    namesakes = {own.path: found for own in new if (found := _namesakes(own, state))}
    if namesakes and source_types.source_of(state.model) is None:
        source_types.keep_as_source(state, old)
        _set_shares(state, np.diag(old.can_stop).astype(np.float64))
    columns = rebuild_head(state.model, tree, old)
    entries = state.entries | {entry.path: entry for entry in new}
    decoder = replace(state.decoder, tree=tree)
    state = replace(state, decoder=decoder, entries=entries, restraint=None)

    for path, taken in namesakes.items():
        _take_over(state, path, taken)
    others = [entry for entry in new if entry.path not in namesakes]
    source_types.add_shares(state, vocab, others)
    if traits_of(state.model).wraps_tok2vec or not any(e.is_described for e in entries.values()):
        return state
    replaced = {path for taken in namesakes.values() for path in taken}
    shown = [own for own in entries_to_show(tree, entries) if own.path not in replaced]
    if described := [entry for entry in others if entry.is_described]:
        fitted = [column for column in columns if tree.labels[column] not in namesakes]
        _fit(state, vocab, described, shown, fitted)
    return replace(state, rehearsal_examples=MadeUpExamples(vocab, made_up_sentences(vocab, shown)))


def _namesakes(entry: TypeEntry, state: TyperState) -> list[str]:
    """The types that it duplicates, as /location/country does /location/GPE/country."""
    if not (entry.is_described and source_types.can_be_source(state)):
        return []
    names = {entry.name, without_article(entry.description)}
    named = {path for path in state.tree.labels if TypeEntry(path).name in names}
    named -= set(lineage(entry.path))
    return [path for path in state.tree.labels if not named.isdisjoint(lineage(path))]


def _set_shares(state: TyperState, shares: np.ndarray) -> None:
    source = source_types.source_of(state.model)
    assert source is not None
    source_types.set_shares(source, state.tree, shares)


def _take_over(state: TyperState, path: str, taken: list[str]) -> None:
    source = source_types.source_of(state.model)
    assert source is not None
    shares, rows = source_types.get_shares(source, state.tree), [state.tree.index[p] for p in taken]
    shares[state.tree.index[path]] += NAMESAKE_SHARE * shares[rows].sum(axis=0)
    shares[rows] *= 1 - NAMESAKE_SHARE
    _set_shares(state, shares)


def _as_rival(entry: TypeEntry, new: list[TypeEntry]) -> TypeEntry:
    """An example name that a new type claims is no longer an example of the old one."""
    claimed = {name for own in new for name in own.examples}
    return replace(entry, examples=tuple(name for name in entry.examples if name not in claimed))


def _fit(
    state: TyperState,
    vocab: Vocab,
    new: list[TypeEntry],
    shown: list[TypeEntry],
    columns: list[int],
) -> None:
    tree, tests = state.tree, made_up_sentences(vocab, new)
    mentions = Gold.read(list(MadeUpExamples(vocab, tests))).mentions

    def ends() -> np.ndarray:
        scores = state.model.ops.to_numpy(state.model.predict(mentions))
        return tree.end_probabilities(tree.probabilities(state.decoder.scale * scores))

    claims, paths = ends().sum(axis=0), {entry.path for entry in new}
    rivals = sorted(shown, key=lambda own: -claims[tree.index[own.path]])[:MAX_RIVALS]
    rivals = [_as_rival(own, new) for own in rivals if own.path not in paths]
    sentences = tests + made_up_sentences(vocab, rivals)
    examples = list(MadeUpExamples(vocab, sentences))
    for ridge in RIDGES:
        fit_types(state, columns, examples, ridge=ridge, weight=NEW_TYPE_WEIGHT)
        answers = [tree.labels[column] for column in ends().argmax(axis=1)]
        given: dict[str, list[str]] = {path: [] for path in paths}
        for test, answer in zip(tests, answers, strict=True):
            given[test.path].append(answer)
        unlearned = {path: own for path, own in given.items() if own.count(path) < len(own) / 3}
        if not unlearned:
            return
    for path, own in unlearned.items():
        warnings.warn(
            f"{path} was added, but its own words still get {max(own, key=own.count)}. Give it "
            "example names that no other type has, or train it on marked sentences.",
            TypeNotLearned,
            stacklevel=1,
        )
