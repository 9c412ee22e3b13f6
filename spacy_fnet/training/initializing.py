"""Giving a component its types and its starting weights."""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import GOLD_KEY, gold_mentions, is_partial
from ..corpus.hierarchy import read_hierarchy
from ..errors import UserError
from ..io.shards import read_docs
from ..models.bundle import shape_settings
from ..models.label_start import rebuild_head
from ..models.torch_layer import torch_layers
from ..models.typer import Typer
from ..models.windows import Mentions
from ..pipeline.loading import find_typer, load_pipeline
from ..taxonomy.counts import TypeCounts
from ..taxonomy.interpreter import Interpreter
from ..taxonomy.tree import TypeTree
from .gold import NO_GOLD
from .type_words import is_described, start_labels, word_examples

if TYPE_CHECKING:
    from ..pipeline.trainable import TrainableTyper

# Label embeddings start from at most this many mentions of each set of types.
SAMPLES_PER_TYPE = 16
MAX_SAMPLES = 2000
# A type with fewer mentions than this goes on learning from its words during training.
FEW_MENTIONS = 16


def initialize_typer(
    pipe: "TrainableTyper",
    get_examples: Callable[[], Iterable[Example]],
    nlp: Language | None,
    labels: dict[str, Any] | list[str] | None,
    corpus: str | Path | None,
    hierarchy: str | Path | None,
    start_from: str | Path | None,
) -> None:
    if corpus and not isinstance(labels, dict):
        counts, samples = _survey(read_docs(Path(corpus), pipe.vocab))
    else:
        counts, samples = _survey(example.reference for example in get_examples())
    if isinstance(labels, dict):
        counts, labels = TypeCounts.from_json(labels["counts"]), labels["types"]
    entries = [*pipe.pending.values(), *(read_hierarchy(hierarchy) if hierarchy else ())]
    paths = [*(labels or ()), *(entry.path for entry in entries), *counts.types]
    pipe.pending, pipe.reminders = {}, []

    previous = _start_encoder(pipe, get_examples, nlp, start_from)
    layers = torch_layers(pipe.model)
    if pipe.finds_mentions and (previous is None or layers["tagger"].module is None):
        layers["tagger"].build(
            input_width=pipe.model.get_ref("encoder").get_ref("states").get_dim("nO")
        )
    elif "tagger" in layers and not pipe.finds_mentions:
        # It would go stale as the encoder trains without it.
        layers["tagger"].from_bytes(b"")
    if not paths:
        if previous is None:
            raise UserError(f"{NO_GOLD} Or name a hierarchy file.")
        return

    tree = TypeTree(paths, counts)
    columns = rebuild_head(pipe.model, tree, previous)
    pipe.interpreter = Interpreter(tree, pipe.loss.scale, pipe.loss.independent)
    kept = [entry for entry in pipe.entries.values() if previous and entry.path in tree.index]
    described = filter(is_described, entries)
    pipe.entries = {entry.path: entry for entry in [*kept, *described]}
    # Words mean nothing to a new encoder, and a listener reads only its upstream's docs.
    pretrained = previous is not None or any(n.attrs.get("pretrained") for n in pipe.model.walk())
    rare = tree.sum_descendants(tree.frequencies(counts.mentions)[None])[0] < FEW_MENTIONS
    if pretrained and not pipe.model.has_ref("tok2vec") and (previous or rare.mean() > 0.5):
        made_up = word_examples(pipe.vocab, tree, pipe.entries.values())
        real = [Example(doc, doc) for doc in samples]
        start_labels(pipe.model, pipe.interpreter, columns, made_up + real)
        pipe.reminders = [
            example
            for example in made_up
            if rare[tree.index[example.reference.spans[GOLD_KEY][0].label_]]
        ]


def _survey(docs: Iterable[Doc]) -> tuple[TypeCounts, list[Doc]]:
    """The counts of the docs' types, and enough of the docs to show each."""
    counts = TypeCounts()
    samples: list[Doc] = []
    for doc in docs:
        partial = is_partial(doc)
        seen = [counts.add(labels, partial=partial) for labels in gold_mentions(doc).values()]
        if seen and min(seen) <= SAMPLES_PER_TYPE and len(samples) < MAX_SAMPLES:
            samples.append(doc)
    return counts, samples


def _start_encoder(
    pipe: "TrainableTyper",
    get_examples: Callable[[], Iterable[Example]],
    nlp: Language | None,
    start_from: str | Path | None,
) -> TypeTree | None:
    """Return the types of the model that it starts from, if any."""
    if start_from and start_from != "auto":
        _transfer(pipe, nlp, load_pipeline(start_from))
    elif start_from and not pipe.has_weights and pipe.takes_bundle:
        pipe.use_bundle()
    elif not (start_from and pipe.has_weights):
        docs = [example.predicted for example in islice(get_examples(), 10) if len(example)]
        docs = docs or [Doc(pipe.vocab, words=["x"])]
        pipe.model.initialize(X=Mentions(docs, [[] for _ in docs]))
        return None
    return pipe.interpreter.tree


def _transfer(pipe: "TrainableTyper", nlp: Language | None, source_nlp: Language) -> None:
    """Take the source's weights and, if it differs from the configured one, its architecture."""
    source = find_typer(source_nlp)
    source.require_weights()
    for name, component in source_nlp.pipeline:
        if source.name in getattr(component, "listening_components", ()):
            source_nlp.replace_listeners(name, source.name, ["model.tok2vec"])
    if _shape(source.model) == _shape(pipe.model) and not source.model.has_ref("tok2vec"):
        pipe.model.from_bytes(source.model.to_bytes())
    elif nlp is None:
        raise UserError("start_from has another architecture. Call nlp.initialize() to take it.")
    else:
        pipe.model = source.model
        config = source_nlp.config.interpolate()["components"][source.name]
        nlp.get_pipe_config(pipe.name)["model"] = config["model"]
    may_read_vectors = "paper_lstms" in torch_layers(pipe.model) or pipe.model.has_ref("tok2vec")
    if may_read_vectors and not pipe.vocab.vectors.size:
        pipe.vocab.vectors = source_nlp.vocab.vectors
    pipe.interpreter, pipe.entries = source.interpreter, source.entries


def _shape(model: Typer) -> dict[str, Any]:
    return {name: shape_settings(shim) for name, shim in torch_layers(model).items()}
