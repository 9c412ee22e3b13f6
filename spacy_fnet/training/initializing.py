"""The state that training starts from: its types, and its first weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger
from spacy.vocab import Vocab

from ..annotations import gold_mentions, is_partial, teacher_labels
from ..errors import UserError
from ..layers.losses import Loss
from ..models.torch_layer import shim_of
from ..models.typer import Typer, traits_of
from ..models.windows import MentionBatch
from ..taxonomy.entries import TypeEntry
from ..taxonomy.score_decoder import ScoreDecoder
from ..taxonomy.tree import TypeCounts, TypeTree
from . import source_types
from .correcting import check_count, state_to_correct
from .descriptions import MadeUpExamples, entries_to_show, made_up_sentences
from .gold import NO_GOLD
from .label_embeddings import fit_types, rebuild_head
from .state import TyperState
from .updating import default_loss

# Label embeddings start from at most this many mentions of each set of types.
SAMPLES_PER_TYPE = 16
MAX_SAMPLES = 2000
# A type with fewer mentions than this also trains on its description and example names.
FEW_MENTIONS = 16


@dataclass
class TypeSources:
    """What is known of the types to learn."""

    counts: TypeCounts = field(default_factory=TypeCounts)
    entries: list[TypeEntry] = field(default_factory=list)
    # Enough of the training docs to show each type.
    samples: list[Doc] = field(default_factory=list)
    has_soft_labels: bool = False
    # The docs correct a trained model, so `samples` has them all.
    are_corrections: bool = False

    def count(self, docs: Iterable[Doc]) -> None:
        for doc in docs:
            partial = is_partial(doc)
            seen = [self.counts.add(own, partial=partial) for own in gold_mentions(doc).values()]
            if seen and self.are_corrections:
                check_count(self.counts.mentions.total())
                self.samples.append(doc)
            elif seen and min(seen) <= SAMPLES_PER_TYPE and len(self.samples) < MAX_SAMPLES:
                self.samples.append(doc)
                self.has_soft_labels |= bool(teacher_labels(doc))

    @property
    def paths(self) -> list[str]:
        return [*(entry.path for entry in self.entries), *self.counts.types]


def initial_state(
    start: TyperState | Typer,
    sources: TypeSources,
    vocab: Vocab,
    loss: Loss | None,
    *,
    finds_mentions: bool,
) -> TyperState:
    """`start` is a state whose weights are kept, or a model that gets new ones."""
    previous = start if isinstance(start, TyperState) else None
    model = start.model if isinstance(start, TyperState) else start
    if sources.are_corrections:
        entries = [*map(TypeEntry, sorted(sources.counts.types)), *sources.entries]
        return state_to_correct(
            previous, entries, sources.samples, vocab, finds_mentions=finds_mentions
        )
    if previous is None:
        if not sources.paths:
            raise UserError(f"{NO_GOLD} Or name a hierarchy file.")
        docs = sources.samples[:10] or [Doc(vocab, words=["x"])]
        model.initialize(X=MentionBatch(docs, [[] for _ in docs]))
    _start_tagger(model, wanted=finds_mentions, keep=previous is not None)
    if previous is not None and not sources.paths:
        return previous

    tree = TypeTree(sources.paths, sources.counts)
    loss = loss or default_loss(previous, has_soft_labels=sources.has_soft_labels)
    is_matched = previous is not None and not loss.independent and _is_new(tree, previous)
    # A matched type has only the user's words, whether or not the model has the same path.
    entries = [
        *(previous.entries.values() if previous and not is_matched else ()),
        *sources.entries,
    ]
    described = {own.path: own for own in entries if own.is_described and own.path in tree.index}
    if previous is not None:
        _report_dropped(previous.tree.labels, tree)
        stops = [path for path in previous.tree.stops if path in tree.index and not is_matched]
        if source_types.can_be_source(previous) and not loss.independent:
            stops += _described_parents(tree, sources.entries)
        tree = TypeTree(tree.labels, tree.counts, stops)
    is_open = is_matched or (previous is not None and previous.decoder.is_open)
    decoder = ScoreDecoder(tree, loss.scale, loss.independent, is_open=is_open)
    state = TyperState(model, decoder, described, previous.architecture if previous else None)

    traits = traits_of(model)
    rare = tree.sum_descendants(tree.frequencies(tree.counts.mentions)[None])[0] < FEW_MENTIONS
    if previous is not None and is_matched:
        source_types.keep_as_source(previous, tree)
        state = source_types.match_types(state, vocab, sources.samples)
        columns = []
    else:
        columns = rebuild_head(model, tree, previous.tree if previous else None)
    # Words mean nothing to a new encoder, and a listener reads only its upstream's docs.
    if traits.wraps_tok2vec or not (previous or (traits.knows_language and rare.mean() > 0.5)):
        return state
    shown = entries_to_show(tree, described)
    sentences = made_up_sentences(vocab, shown)
    if columns:
        added = {tree.labels[column] for column in columns}
        new = [entry for entry in shown if entry.path in added]
        source_types.add_shares(state, vocab, new, sources.samples)
        marked = [Example(doc, doc) for doc in sources.samples]
        fit_types(state, columns, [*MadeUpExamples(vocab, sentences), *marked])
    rehearsed = [own for own in sentences if rare[tree.index[own.path]]]
    return replace(state, rehearsal_examples=MadeUpExamples(vocab, rehearsed))


def _is_new(tree: TypeTree, previous: TyperState) -> bool:
    """Whether it is another taxonomy, whose types are matched to those that the model knows."""
    if not source_types.can_be_source(previous):
        return False
    shared = sum(path in tree.index for path in previous.tree.labels)
    if source_types.source_of(previous.model) is None:
        return shared < max(0.9 * len(previous.tree), 0.5 * len(tree))
    # It has been matched before, and may have been trained since.
    return shared < 0.5 * max(len(tree), len(previous.tree))


def _described_parents(tree: TypeTree, entries: Sequence[TypeEntry]) -> list[str]:
    """A parent with words of its own is an answer, unless it has a child for "other"."""
    has_other = {
        tree.labels[parent]
        for path, parent in zip(tree.labels, tree.parent, strict=True)
        if parent >= 0 and TypeEntry(path).is_catch_all
    }
    return [own.path for own in entries if own.is_described and own.path not in has_other]


def _start_tagger(model: Typer, *, wanted: bool, keep: bool) -> None:
    if not traits_of(model).finds_mentions:
        return
    encoder = model.get_ref("encoder")
    tagger = shim_of(encoder.get_ref("tagger"))
    if not wanted:
        # It would go stale as the encoder trains without it.
        tagger.from_bytes(b"")
    elif tagger.module is None or not keep:
        tagger.build(input_width=encoder.get_ref("states").get_dim("nO"))


def _report_dropped(previous: Sequence[str], tree: TypeTree) -> None:
    if dropped := [path for path in previous if path not in tree.index]:
        logger.warning(
            f"The new model has {len(tree)} types. It drops {len(dropped)} of the "
            f"{len(previous)} that it starts from, such as {dropped[-1]}, since neither the data "
            "nor the hierarchy has them. To keep them all, use correct.cfg."
        )
