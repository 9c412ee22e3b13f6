"""The component behind both `fine_types` and `fine_entities`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import RLock
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from ..annotations import GOLD_KEY
from ..errors import UserError
from ..io.outputs import atomic_output
from ..models.typer import Typer, own_threads, traits_of
from ..models.windows import MentionBatch, runs
from ..taxonomy.arrays import Floats
from ..taxonomy.decoding import most_specific
from ..taxonomy.entries import TypeEntry
from ..taxonomy.paths import as_path, with_ancestors
from ..taxonomy.schemes import Scheme, SchemeLabels
from ..taxonomy.score_decoder import ScoredMentions
from ..taxonomy.tree import TypeTree
from ..training import state as states
from ..training.adding import add_types
from ..training.gold import Gold
from ..training.initializing import initial_state
from ..training.state import TyperState
from ..training.updating import EncodingCache, backpropagate
from .explaining import explain
from .extensions import TypeExtensions
from .hosting import resolve_optimizer, unless_gone
from .mentions import write_spans
from .predicting import Predictor, Spans, Typed, TypeScores
from .scoring import GoldResult, score_entities, score_gold_mentions
from .settings import TyperSettings
from .starting import read_type_sources, state_of_pipeline
from .user_names import NameSource, UserNames

NO_MENTIONS = (
    "{name!r} types the entities that something else has found, and nothing has looked for any. "
    "Add an `ner` or `entity_ruler` before it, set doc.ents, or use `fine_entities`."
)
_LOADING = RLock()


class NothingToType(UserWarning):
    """No component sets the spans that this one types."""


class FineTypes(TrainablePipe):
    """It has no state until it is initialized or loaded. First use takes the pretrained one."""

    def __init__(self, vocab: Vocab, model: Typer, name: str, settings: TyperSettings) -> None:
        super().__init__(vocab, model, name)
        self.settings, self.finds_mentions = settings, settings.finds_mentions
        if self.finds_mentions and not traits_of(model).finds_mentions:
            raise UserError("This architecture cannot find mentions. Use any but PaperTyper.v1.")
        self.extensions = TypeExtensions(settings.extension)
        self.extensions.claim()
        self._state: TyperState | None = None
        # Types added while there is no state yet.
        self._pending: dict[str, TypeEntry] = {}
        self._names = UserNames()
        self._scheme: Scheme | None = None
        # What `scheme` meant when the component was saved: its file may not be here.
        self._saved_scheme: SchemeLabels | None = None
        self._encodings = EncodingCache() if settings.freeze_encoder else None
        self._is_training = False

    # State and types

    @property
    def has_weights(self) -> bool:
        return self._state is not None

    def load(self) -> TyperState:
        """Take the pretrained weights now, if it has none, and not on first use."""
        with _LOADING:
            if self._state is None:
                self.state = self._pretrained_state()
        return self.state

    @property
    def state(self) -> TyperState:
        return self._state or self.load()

    @state.setter
    def state(self, state: TyperState) -> None:
        is_new = self._state is None or self._state.tree is not state.tree
        self.model, self._state, self._pending = state.model, state, {}
        if is_new:
            self.extensions.paths |= set(state.tree.labels)

    @property
    def scheme(self) -> Scheme | None:
        return self._scheme_for(self.state.tree)

    @property
    def labels(self) -> tuple[str, ...]:
        """The types that it answers in, level by level. Asking loads no weights."""
        if self._state is not None:
            return self._labels_of(self._state.tree)
        # spaCy asks before it loads a saved state, when the settings may name files that have gone.
        with suppress(UserError):
            if self._obstacle() is None:
                saved = states.read_description(self.settings.pretrained)["trained"]
                return self._labels_of(TypeTree([*saved["types"], *self._pending]))
        return TypeTree(self._pending).labels if self._pending else ()

    @property
    def label_data(self) -> dict[str, Any]:
        """What `spacy init labels` saves, for the `labels` argument of `initialize`."""
        tree = self.state.tree
        return {"types": list(tree.labels), "counts": tree.counts.to_json()}

    def add_label(self, label: str, description: str = "", examples: Iterable[str] = ()) -> int:
        """Add a type, which a description and example names make usable without training."""
        entry = TypeEntry(as_path(label), description, tuple(examples))
        if entry.path in (self._state.tree.index if self._state else self._pending):
            return 0
        if self._state is None:
            self._pending[entry.path] = entry
        else:
            with own_threads(self.model):
                self.state = add_types(self._state, self.vocab, [entry])
        return 1

    def add_names(self, names: NameSource) -> int:
        """Find and type these names as listed. Takes a dict, EntityRuler patterns or a file."""
        count = self._names.add(names)
        self.extensions.paths |= with_ancestors(self._names.types)
        return count

    def use_scheme(self, scheme: str) -> None:
        self.settings = replace(self.settings, scheme=scheme)
        self._saved_scheme = self._scheme = None
        self._scheme_for(self.state.tree)

    def _scheme_for(self, tree: TypeTree) -> Scheme | None:
        if self.settings.scheme is not None and not (self._scheme and self._scheme.source is tree):
            self._scheme = Scheme(tree, self._saved_scheme or self.settings.scheme_labels(tree))
            self.extensions.paths |= set(self._scheme.tree.labels)
        return self._scheme

    def _labels_of(self, tree: TypeTree) -> tuple[str, ...]:
        if (scheme := self._scheme_for(tree)) is None:
            return tree.labels
        return tuple(scheme.spellings.get(path, path) for path in scheme.tree.labels)

    def _obstacle(self) -> str | None:
        return states.pretrained_obstacle(self.settings.pretrained, self.model, self.vocab.lang)

    def _pretrained_state(self) -> TyperState:
        if obstacle := self._obstacle():
            raise UserError(f"The {self.name!r} component {obstacle}")
        state = states.from_pretrained(self.model, self.settings.pretrained)
        new = [entry for path, entry in self._pending.items() if path not in state.tree.index]
        return add_types(state, self.vocab, new) if new else state

    # Predicting

    @property
    def predictor(self) -> Predictor:
        return Predictor(self.state, self.settings, self.scheme, self._names)

    def predict(self, docs: Iterable[Doc]) -> list[Typed]:
        docs = list(docs)
        for doc in () if self.finds_mentions or self._names or self._is_training else docs:
            self._warn_if_unmarked(doc)
        return self.predictor.predict(docs, list(map(self.spans_to_type, docs)), search=True)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Typed]) -> None:
        source, output = self.settings.spans_key, self.settings.output_spans_key
        for doc, typed in zip(docs, predictions, strict=True):
            self.extensions.clear(doc, own_groups={source, output or source})
            labelled = [(span, most_specific(types), types) for span, types in typed if types]
            for span, specific, types in labelled:
                self.extensions.write(span, specific, types)
                if self.settings.set_labels:
                    span.label_ = specific
            if self.finds_mentions or self._names or self.settings.set_labels:
                write_spans(doc, source, [span for span, _ in typed])
            if output is not None:
                doc.spans[output] = [Span(doc, s.start, s.end, label) for s, label, _ in labelled]

    def spans_to_type(self, doc: Doc) -> list[Span]:
        key, skipped = self.settings.spans_key, self.settings.skip_labels
        spans = doc.ents if key is None else doc.spans.get(key, ())
        return [span for span in spans if len(span) and span.label_ not in skipped]

    def type_spans(self, docs: Sequence[Doc], spans: Spans) -> list[list[TypeScores]]:
        """Each span's chosen types with their probabilities. The docs are not changed."""
        typed = self.predictor.predict(docs, spans, search=False)
        return [[types for _, types in own] for own in typed]

    def encode(self, docs: Iterable[Doc]) -> list[Floats]:
        """For each doc, an array with a row for each span that the component would type."""
        docs, vectors = list(docs), []
        for run in runs(docs):
            spans = list(map(self.spans_to_type, docs[run]))
            rows = self.model.ops.to_numpy(self.predictor.encode(docs[run], spans))
            vectors += MentionBatch.of_spans(docs[run], spans).by_doc(rows)
        return vectors

    def explain(self, span: Span) -> dict[str, Any]:
        """The span's likeliest types, and what each source of evidence says by itself."""
        return explain(span, self.spans_to_type(span.doc), self.predictor)

    def _warn_if_unmarked(self, doc: Doc) -> None:
        key = self.settings.spans_key
        if key is not None and key not in doc.spans:
            message = f"{self.name!r} types doc.spans[{key!r}], which nothing has set."
            warnings.warn(message, NothingToType, stacklevel=1)
        elif key is None and not doc.has_annotation("ENT_IOB"):
            warnings.warn(NO_MENTIONS.format(name=self.name), NothingToType, stacklevel=1)

    # Scoring

    def score_gold(
        self, examples: Sequence[Example]
    ) -> Iterator[tuple[Gold, Spans, ScoredMentions]]:
        """`score_types` of the gold mentions, whatever is upstream, a run of examples at a time."""
        for run in runs(examples):
            gold = Gold.read(examples[run])
            docs, offsets = gold.mentions
            spans = [[doc[a:b] for a, b in own] for doc, own in zip(docs, offsets, strict=True)]
            yield gold, spans, self.predictor.score_types(docs, spans)

    def predict_gold(self, examples: Iterable[Example]) -> list[GoldResult]:
        results = []
        for gold, _, scored in self.score_gold(list(examples)):
            predicted = iter(self.state.decoder.decode(self.settings.rules, self.scheme, scored))
            for example, own in zip(gold.examples, gold.types, strict=True):
                for (start, end), labels in own.items():
                    types = {as_path(label): value for label, value in next(predicted).items()}
                    results.append(
                        GoldResult(example.reference[start:end], with_ancestors(labels), types)
                    )
        return results

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """As with spaCy's own components, the scores are None where there is no gold."""
        examples = list(examples)
        scores = score_gold_mentions(self.predict_gold(examples), with_ancestors(self.labels))
        if self.finds_mentions:
            scores |= score_entities(examples, self._entity_paths)
        has_gold = any(GOLD_KEY in example.reference.spans for example in examples)
        return scores if has_gold else dict.fromkeys(scores)

    def _entity_paths(self, doc: Doc) -> list[tuple[Span, str | None]]:
        typed = [(span, self.extensions.read(span)[0]) for span in self.spans_to_type(doc)]
        return [(span, label and as_path(label)) for span, label in typed]

    # Training

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | list[str] | None = None,
        corpus: str | Path | None = None,
        hierarchy: str | Path | None = None,
        start_from: str | Path | None = "auto",
        corrections: bool = False,
    ) -> None:
        """Set the types and the starting weights. docs/training.md describes the arguments."""
        if self.has_weights and nlp is not None:
            corpus, hierarchy = (unless_gone(nlp, self.name, path) for path in (corpus, hierarchy))
        sources = read_type_sources(
            get_examples, self.vocab, labels, corpus, hierarchy, corrections
        )
        sources.entries[:0], self._pending = self._pending.values(), {}
        start: TyperState | Typer = self.model
        if start_from and start_from != "auto":
            start = state_of_pipeline(start_from, self.model, self.vocab)
        elif start_from and (self.has_weights or self._obstacle() is None):
            start = self.state
        with own_threads(self.model):
            state = initial_state(
                start, sources, self.vocab, self.settings.loss, finds_mentions=self.finds_mentions
            )
        if self._state is not None and state.model is self._state.model:
            state = replace(state, architecture=self._state.architecture)
        self.state = state
        self._encodings = EncodingCache() if self.settings.freeze_encoder or corrections else None
        if nlp is not None:
            resolve_optimizer(nlp)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Dropout is a setting of the architecture; `drop` reaches only a `tok2vec` sublayer."""
        examples, losses = list(examples), {} if losses is None else losses
        validate_examples(examples, "fine_types.update")
        self._is_training = True
        set_dropout_rate(self.state.model, drop)
        with own_threads(self.model):
            self.state, loss = backpropagate(
                self.state,
                examples,
                self.settings.loss,
                finds_mentions=self.finds_mentions,
                multi_path=self.settings.multi_path,
                frozen=self._encodings,
            )
            if sgd not in (None, False):
                self.finish_update(sgd)
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    # Saving

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps({"state": self._to_json(), "model": self.model.to_bytes()})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved: Any = srsly.msgpack_loads(bytes_data)
        return self._restore(saved["state"], saved["model"])

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.save_state(path)
        Path(path, "model").write_bytes(self.model.to_bytes())

    def save_state(self, path: str | Path) -> None:
        with atomic_output(Path(path, "state.json")) as draft:
            srsly.write_json(draft, self._to_json())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        try:
            saved = srsly.read_json(Path(path, "state.json"))
            return self._restore(saved, Path(path, "model").read_bytes())
        except UserError:
            raise
        except (ValueError, KeyError, TypeError, RuntimeError, FileNotFoundError) as error:
            raise UserError(
                "this component's files are damaged, or do not fit the model in its config. Copy "
                f"or train the pipeline again. ({str(error).splitlines()[0]})",
                path,
            ) from error

    def _to_json(self) -> dict[str, Any]:
        names = self._names.to_json()
        # Saving takes the pretrained weights too, so a later release cannot change the answers.
        if not self.has_weights and self._obstacle():
            return {**states.to_json(None, list(self._pending.values())), "names": names}
        scheme = self.scheme and {"setting": self.settings.scheme, "labels": self.scheme.labels}
        return {**states.to_json(self.state), "scheme": scheme, "names": names}

    def _restore(self, saved: Any, weights: bytes) -> Self:
        self._state, self._pending = None, states.read_entries(saved)
        if saved["trained"]:
            self.state = states.from_saved(self.model, saved, weights)
        self._names = UserNames()
        self._names.restore(saved.get("names", {}))
        self.extensions.paths |= with_ancestors(self._names.types)
        scheme = saved.get("scheme")
        if scheme and scheme["setting"] == self.settings.scheme:
            self._saved_scheme = scheme["labels"]
        return self
