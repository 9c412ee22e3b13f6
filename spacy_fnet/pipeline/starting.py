"""The arguments of a component's `initialize`, as the plain values that training starts from."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.training import Example
from spacy.vocab import Vocab
from tqdm import tqdm

from ..annotations import gold_mentions
from ..corpus.hierarchy import read_hierarchy
from ..io.shards import read_docs
from ..models.typer import Typer, traits_of
from ..taxonomy.entries import TypeEntry
from ..taxonomy.paths import as_path
from ..taxonomy.tree import TypeCounts
from ..training.initializing import TypeSources
from ..training.state import TyperState, from_saved, to_json
from .loading import find_typer, load_pipeline

# Beside a whole corpus, the types of this many examples are read too.
GLANCED_EXAMPLES = 100


def read_type_sources(
    get_examples: Callable[[], Iterable[Example]],
    vocab: Vocab,
    labels: dict[str, Any] | list[str] | None,
    corpus: str | Path | None,
    hierarchy: str | Path | None,
    corrections: bool,
) -> TypeSources:
    sources = TypeSources(are_corrections=corrections)
    references = (example.reference for example in get_examples())
    if corpus and not isinstance(labels, dict):
        docs = read_docs(Path(corpus), vocab)
        sources.count(
            tqdm(docs, "Counting types", unit=" docs", delay=2, disable=None, leave=False)
        )
        # A trained pipeline's config still names its corpus when it is given other examples.
        glanced = map(gold_mentions, islice(references, GLANCED_EXAMPLES))
        labels = [*(labels or ()), *(p for own in glanced for paths in own.values() for p in paths)]
    else:
        sources.count(references)
    if isinstance(labels, dict):
        sources.counts, labels = TypeCounts.from_json(labels["counts"]), labels["types"]
    sources.entries = [TypeEntry(as_path(label)) for label in labels or ()]
    sources.entries += read_hierarchy(hierarchy) if hierarchy else ()
    return sources


def state_of_pipeline(name: str | Path, configured: Typer, vocab: Vocab) -> TyperState:
    """A trained pipeline's state, with its own architecture and a copy of any shared encoder."""
    nlp = load_pipeline(name)
    source = find_typer(nlp)
    for upstream, component in nlp.pipeline:
        if source.name in getattr(component, "listening_components", ()):
            nlp.replace_listeners(upstream, source.name, ["model.tok2vec"])
    state: TyperState = source.state
    traits = traits_of(state.model)
    if traits.reads_vectors and not vocab.vectors.size:
        vocab.vectors = nlp.vocab.vectors
    if traits.architecture is not None:
        # Through its stored form, so that it takes the configured dropout.
        saved = to_json(replace(state, architecture=traits.architecture))
        return from_saved(configured, saved, state.model.to_bytes())
    config = nlp.config.interpolate()["components"][source.name]["model"]
    return replace(state, architecture=state.architecture or config)
