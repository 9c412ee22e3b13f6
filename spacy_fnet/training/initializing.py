"""The state that training starts from: its types, and its first weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY, gold_mentions, is_partial, teacher_labels
from ..errors import UserError
from ..layers.losses import Loss
from ..models.torch_layer import shim_of
from ..models.typer import Typer, traits_of
from ..models.windows import MentionBatch
from ..taxonomy.entries import TypeEntry
from ..taxonomy.score_decoder import ScoreDecoder
from ..taxonomy.tree import TypeCounts, TypeTree
from .descriptions import borrowed_examples, fit_types, word_examples
from .gold import NO_GOLD
from .label_embeddings import rebuild_head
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

    def count(self, docs: Iterable[Doc]) -> None:
        for doc in docs:
            partial = is_partial(doc)
            seen = [self.counts.add(own, partial=partial) for own in gold_mentions(doc).values()]
            if seen and min(seen) <= SAMPLES_PER_TYPE and len(self.samples) < MAX_SAMPLES:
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
    if previous is None:
        if not sources.paths:
            raise UserError(f"{NO_GOLD} Or name a hierarchy file.")
        docs = sources.samples[:10] or [Doc(vocab, words=["x"])]
        model.initialize(X=MentionBatch(docs, [[] for _ in docs]))
    _start_tagger(model, wanted=finds_mentions, keep=previous is not None)
    if previous is not None and not sources.paths:
        return previous

    tree = TypeTree(sources.paths, sources.counts)
    columns = rebuild_head(model, tree, previous.tree if previous else None)
    loss = loss or default_loss(previous, has_soft_labels=sources.has_soft_labels)
    entries = [*(previous.entries.values() if previous else ()), *sources.entries]
    state = TyperState(
        model,
        ScoreDecoder(tree, loss.scale, loss.independent),
        {own.path: own for own in entries if own.is_described and own.path in tree.index},
        previous.architecture if previous else None,
    )
    if previous is not None:
        _report_dropped(previous.tree.labels, tree)

    traits = traits_of(model)
    rare = tree.sum_descendants(tree.frequencies(tree.counts.mentions)[None])[0] < FEW_MENTIONS
    # Words mean nothing to a new encoder, and a listener reads only its upstream's docs.
    if traits.wraps_tok2vec or not (previous or (traits.knows_language and rare.mean() > 0.5)):
        return state
    made_up = word_examples(vocab, tree, state.entries.values())
    if previous is not None:
        dropped = [own for own in previous.entries.values() if own.path not in tree.index]
        wanted = {tree.labels[column] for column in columns if rare[column]}
        made_up += borrowed_examples(vocab, state, dropped, wanted)
    fit_types(state, columns, made_up + [Example(doc, doc) for doc in sources.samples])
    rehearsed = [
        own for own in made_up if rare[tree.index[own.reference.spans[GOLD_KEY][0].label_]]
    ]
    return replace(state, rehearsal_examples=rehearsed)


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
            "nor the hierarchy has them."
        )
