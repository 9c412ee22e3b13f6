"""Starting a new taxonomy from what a trained model knows about its own types.

The trained head is kept as a `SourceHead`. Each new type gets shares of its types, and a label
embedding that points at the type's own mentions. Time and memory are linear in the types.
"""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import spacy
import torch
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab
from tqdm import tqdm

from ..annotations import gold_mentions
from ..layers.head import SourceHead
from ..models.torch_layer import shim_of
from ..models.typer import Typer, traits_of
from ..models.windows import MentionBatch
from ..taxonomy import matching
from ..taxonomy.arrays import Floats
from ..taxonomy.entries import TypeEntry
from ..taxonomy.paths import deepest
from ..taxonomy.tree import TypeTree
from .descriptions import made_up_sentences
from .restraint import Restraint
from .state import TyperState

# How far a label embedding moves a score, and the mentions at which it has half that strength.
EMBEDDING_STRENGTH = 6.0
HALF_STRENGTH = 8.0
# Of a source type that other types have, the most that a type which is added later takes.
ADDED_SHARE = 0.3
BATCH_SIZE = 1000


class _Readings(NamedTuple):
    """What the model makes of each type's words and mentions."""

    evidence: matching.Evidence
    centroids: Floats
    sizes: Floats
    spread: float  # the mentions' root mean square distance from their mean


def can_be_source(state: TyperState) -> bool:
    """Whether it has probabilities for its types, and words to match new types against."""
    if state.decoder.independent or traits_of(state.model).embed_words is None:
        return False
    return source_of(state.model) is not None or len(state.entries) > state.tree.is_leaf.sum() / 2


def source_of(model: Typer) -> SourceHead | None:
    return shim_of(model.get_ref("head")).module.source


def keep_as_source(state: TyperState, tree: TypeTree) -> None:
    """Give the model a head for `tree`, with no shares yet. An earlier source stays the source."""
    shim = shim_of(state.model.get_ref("head"))
    old, sizes = shim.module, shim.sizes
    if old.source is not None:
        source, weights = sizes["source"], old.source.head.state_dict()
    else:
        labels = state.tree.labels
        source = {
            "head": {**sizes, "joint_width": shim.settings["joint_width"]},
            "words": [astuple(state.entries.get(path) or TypeEntry(path)) for path in labels],
            "stops": [path for path, own in zip(labels, state.tree.can_stop, strict=True) if own],
        }
        weights = old.state_dict()
    source = {**source, "tops": int((tree.depth == 0).sum())}
    head = shim.build(input_width=sizes["input_width"], types=len(tree), source=source)
    head.source.head.load_state_dict(weights)
    head.embeddings.data.zero_()


def match_types(state: TyperState, vocab: Vocab, samples: Sequence[Doc]) -> TyperState:
    """Set the shares and label embeddings of a head that `keep_as_source` has just built."""
    tree, head = state.tree, shim_of(state.model.get_ref("head")).module
    columns = np.flatnonzero(tree.can_stop)
    entries = [state.entries.get(tree.labels[i]) or TypeEntry(tree.labels[i]) for i in columns]
    read = _read(state.model, vocab, entries, samples)
    shares = matching.share_out(tree, entries, head.source.tree, read.evidence)
    set_shares(head.source, tree, shares)

    centre, rows = read.centroids.mean(axis=0), np.zeros((len(tree), read.centroids.shape[1]))
    strength = EMBEDDING_STRENGTH / read.spread * read.sizes / (read.sizes + HALF_STRENGTH)
    rows[columns] = matching.unit_rows(read.centroids - centre) * strength[:, None]
    # Scores add up along a path, so a parent takes the mean of those below it, and each the rest.
    counts = tree.sum_descendants(tree.can_stop[None].astype(np.float32))
    rows = (tree.sum_descendants(rows.T) / counts).T
    rows[tree.depth > 0] -= rows[tree.parent[tree.depth > 0]]
    head.embeddings.data.copy_(torch.as_tensor(rows))
    head.bias.data.copy_(torch.as_tensor(-rows @ centre))
    restraint = Restraint(state.model, tree.counts.mentions.total(), read.spread)
    return replace(state, restraint=restraint)


def add_shares(
    state: TyperState, vocab: Vocab, new: Sequence[TypeEntry], samples: Sequence[Doc] = ()
) -> None:
    """Give types that were added some of the source types that they resemble, and all of what
    was left of those for no type.
    """
    if (source := source_of(state.model)) is None or not new:
        return
    read = _read(state.model, vocab, new, samples)
    claims = matching.added_claims(source.tree, read.evidence)
    shares = get_shares(source, state.tree)
    taken = shares.sum(axis=0)
    shares *= 1 - ADDED_SHARE * claims.sum(axis=0)
    shares[[state.tree.index[own.path] for own in new]] += claims * (1 - (1 - ADDED_SHARE) * taken)
    set_shares(source, state.tree, shares)


def get_shares(source: SourceHead, tree: TypeTree) -> Floats:
    shares = source.passing.cpu().numpy().astype(np.float64)
    np.subtract.at(shares, tree.parent[tree.depth > 0], shares[tree.depth > 0].copy())
    return shares.clip(min=0)


def set_shares(source: SourceHead, tree: TypeTree, shares: Floats) -> None:
    passing = tree.sum_descendants(shares.T).T
    # Where a path cannot stop, any reference will do. This one gives a likely type a score above 0.
    can_stop = tree.family_can_stop[tree.family, None]
    stopping = np.where(can_stop, shares[tree.parent], passing[tree.parent] / 10)
    stopping[tree.levels[0]] = (1 - shares.sum(axis=0)).clip(min=0)
    source.passing.copy_(torch.as_tensor(passing))
    source.stopping.copy_(torch.as_tensor(stopping))


def _read(
    model: Typer, vocab: Vocab, entries: Sequence[TypeEntry], samples: Sequence[Doc]
) -> _Readings:
    source, embed = source_of(model), traits_of(model).embed_words
    assert source is not None and embed is not None
    known = list(map(TypeEntry.from_json, source.words))
    stop_words = spacy.util.get_lang_class(vocab.lang or "xx").Defaults.stop_words
    named = matching.named_types(entries, known)
    alike = matching.alike_types(entries, known, partial(embed, model), stop_words)

    encoder, device = model.get_ref("encoder"), source.passing.device
    # For each type, weighted sums of: 1, a vector's squared length, the vector, its probabilities
    # if it is of the type's own words, and those if it is a real name.
    sizes = [1, 1, encoder.get_dim("nO"), len(known), len(known)]
    sums = torch.zeros(len(entries), sum(sizes), device=device)
    mentions = _mentions(vocab, entries, samples)
    progress = tqdm(mentions, "Reading the types", unit=" mentions", delay=3, disable=None)
    for batch in minibatch(progress, BATCH_SIZE):
        docs, offsets, rows, weights, are_names = zip(*batch, strict=True)
        encoded = encoder.predict(MentionBatch(docs, [[own] for own in offsets]))
        with torch.no_grad():
            vectors = torch.as_tensor(encoded, device=device)
            squares = vectors.square().sum(dim=1, keepdim=True)
            ends, is_name = source.probabilities(vectors), vectors.new_tensor(are_names)[:, None]
            values = [
                torch.ones_like(squares),
                squares,
                vectors,
                ends * (1 - is_name),
                ends * is_name,
            ]
            weighted = torch.cat(values, dim=1) * vectors.new_tensor(weights)[:, None]
            sums.index_add_(0, torch.tensor(rows, device=device), weighted)
    count, square, total, *seen = (own.cpu().numpy() for own in sums.split(sizes, dim=1))
    variance = square.sum() / count.sum() - np.square(total.sum(axis=0) / count.sum()).sum()
    evidence = matching.Evidence(named, alike, *seen)
    centroids = total / count.clip(min=1e-9)
    return _Readings(evidence, centroids, count[:, 0], max(variance, 1e-6) ** 0.5)


def _mentions(
    vocab: Vocab, entries: Sequence[TypeEntry], samples: Sequence[Doc]
) -> Iterator[tuple[Doc, Any, int, float, bool]]:
    """Each one's doc, offsets, row among the entries and weight, and whether it is a real name."""
    rows = {entry.path: row for row, entry in enumerate(entries)}
    for path, words, mention, weight in made_up_sentences(vocab, entries):
        if weight:
            yield Doc(vocab, words=words), mention, rows[path], weight, weight == 1
    for doc in samples:
        for offsets, labels in gold_mentions(doc).items():
            paths = deepest(labels)
            yield from (
                (doc, offsets, rows[own], 1 / len(paths), True) for own in paths if own in rows
            )
