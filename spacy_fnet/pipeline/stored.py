"""A component's weights and types: where they come from, and how they are saved."""

from collections.abc import Iterable
from dataclasses import astuple, replace
from pathlib import Path
from threading import RLock
from typing import Any, Self

import srsly
from spacy.pipeline import TrainablePipe
from spacy.training import Example
from spacy.vocab import Vocab

from .. import pretrained
from ..corpus.hierarchy import TypeEntry, read_hierarchy
from ..errors import UserError
from ..io.outputs import atomic_output
from ..models.bundle import fits_bundle, load_bundle
from ..models.label_start import rebuild_head
from ..models.typer import Typer
from ..taxonomy.interpreter import Interpreter
from ..taxonomy.paths import as_path
from ..taxonomy.tree import TypeTree
from ..training.type_words import is_described, start_labels, word_examples

FORMAT_VERSION = 1
_LOADING = RLock()


class StoredTyper(TrainablePipe):
    """Until it is initialized or loaded it has no weights, and first use takes the bundled ones."""

    finds_mentions = False

    def __init__(self, vocab: Vocab, model: Typer, name: str) -> None:
        super().__init__(vocab, model, name)
        self._interpreter: Interpreter | None = None
        # Types added while there are no weights yet.
        self.pending: dict[str, TypeEntry] = {}
        # The words that describe the types, against which a later type is told apart.
        self.entries: dict[str, TypeEntry] = {}
        # Made-up examples that join each update, so that training keeps the types it rarely sees.
        self.reminders: list[Example] = []

    @property
    def has_weights(self) -> bool:
        return self._interpreter is not None

    @property
    def takes_bundle(self) -> bool:
        return self.vocab.lang == "en" and fits_bundle(self.model)

    @property
    def interpreter(self) -> Interpreter:
        self.require_weights()
        assert self._interpreter is not None
        return self._interpreter

    @interpreter.setter
    def interpreter(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter

    @property
    def labels(self) -> tuple[str, ...]:
        if self._interpreter is not None:
            return self._interpreter.tree.labels
        bundled = pretrained.read_description()["state"]["types"] if self.takes_bundle else []
        return TypeTree([*bundled, *self.pending]).labels if bundled or self.pending else ()

    @property
    def label_data(self) -> dict[str, Any]:
        """What `spacy init labels` saves, for the `labels` argument of `initialize`."""
        saved = self.interpreter.to_json()
        return {"types": saved["types"], "counts": saved["counts"]}

    def require_weights(self) -> None:
        with _LOADING:
            if self._interpreter is None:
                self._require_bundle()
                self.use_bundle()
                pending, self.pending = self.pending, {}
                self.add_types(pending.values())

    def use_bundle(self) -> None:
        load_bundle(self.model, with_tagger=self.finds_mentions)
        self._interpreter = Interpreter.from_json(pretrained.read_description()["state"])
        self.entries = {entry.path: entry for entry in read_hierarchy(pretrained.TYPES)}

    def add_label(self, label: str, description: str = "", examples: Iterable[str] = ()) -> int:
        """Add a type, which a description and example names make usable without training."""
        return self.add_types([TypeEntry(as_path(label), description, tuple(examples))])

    def add_types(self, entries: Iterable[TypeEntry]) -> int:
        """Add the types that are new, and return how many. The others keep their weights."""
        known = self._interpreter.tree.index if self._interpreter else self.pending
        new = [entry for entry in entries if entry.path not in known]
        if self._interpreter is None:
            self.pending.update((entry.path, entry) for entry in new)
        elif new:
            old = self._interpreter.tree
            tree = TypeTree([*old.labels, *(entry.path for entry in new)], old.counts)
            columns = rebuild_head(self.model, tree, old)
            self._interpreter = replace(self._interpreter, tree=tree)
            self.entries.update((entry.path, entry) for entry in new)
            # A listener reads only its upstream's docs, and so no made-up ones.
            if any(map(is_described, self.entries.values())) and not self.model.has_ref("tok2vec"):
                self.reminders = word_examples(self.vocab, tree, self.entries.values())
                if any(map(is_described, new)):
                    start_labels(self.model, self._interpreter, columns, self.reminders)
        return len(new)

    def _require_bundle(self) -> None:
        if not fits_bundle(self.model):
            raise UserError(
                f"The {self.name!r} component has an architecture of its own but no weights. Train "
                "it with `spacy train` or nlp.initialize(), or leave out `model` to use the "
                "bundled one."
            )
        if self.vocab.lang != "en":
            raise UserError(
                f"The bundled model is English, and this pipeline's language is "
                f"{self.vocab.lang!r}. Train {self.name!r} on that language with `spacy train`, "
                "or add a trained one: nlp.add_pipe('fine_types', source=trained_nlp)"
            )

    def _state(self) -> dict[str, Any]:
        # Saving takes the bundled weights too, so a later release cannot change the answers.
        usable = self.has_weights or self.takes_bundle
        trained = self.interpreter.to_json() if usable else None
        words = [astuple(entry) for entry in (self.entries if usable else self.pending).values()]
        return {"format": FORMAT_VERSION, "trained": trained, "words": words}

    def _restore(self, state: Any, weights: bytes) -> None:
        if state["format"] > FORMAT_VERSION:
            raise UserError(f"{self.name!r} was saved by a newer spacy-fnet. Upgrade to load it.")
        words = {path: TypeEntry(path, text, tuple(names)) for path, text, names in state["words"]}
        self._interpreter, self.reminders = None, []
        self.entries, self.pending = (words, {}) if state["trained"] else ({}, words)
        if state["trained"]:
            self.model.from_bytes(weights)
            self._interpreter = Interpreter.from_json(state["trained"])

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        state = self._state()
        return srsly.msgpack_dumps({"state": state, "model": self.model.to_bytes()})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved: Any = srsly.msgpack_loads(bytes_data)
        self._restore(saved["state"], saved["model"])
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.save_state(path)
        Path(path, "model").write_bytes(self.model.to_bytes())

    def save_state(self, path: str | Path) -> None:
        with atomic_output(Path(path, "state.json")) as draft:
            srsly.write_json(draft, self._state())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        try:
            self._restore(
                srsly.read_json(Path(path, "state.json")), Path(path, "model").read_bytes()
            )
        except UserError:
            raise
        except (ValueError, KeyError, TypeError, RuntimeError, FileNotFoundError) as error:
            raise UserError(
                "this component's files are damaged, or do not fit the model in its config. Copy "
                f"or train the pipeline again. ({str(error).splitlines()[0]})",
                path,
            ) from error
        return self
