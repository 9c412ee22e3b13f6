"""The component that gives names the types which `spacy-fnet induce` learned."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..errors import UserError
from ..induction import storage
from ..induction.names import UNLABELLED
from ..induction.parse import Parse
from ..induction.type_system import TypeSystem

EXTENSIONS = ("induced_type", "induced_type_scores")


class InducedTypes(Pipe):
    def __init__(self, name: str, *, top_k: int, min_confidence: float) -> None:
        if top_k < 1 or not 0 <= min_confidence <= 1:
            raise UserError(
                f"top_k must be 1 or more and min_confidence from 0 to 1, "
                f"not {top_k} and {min_confidence}."
            )
        self.name = name
        self.top_k = top_k
        self.min_confidence = min_confidence
        self.system: TypeSystem | None = None
        for extension in EXTENSIONS:
            if not Span.has_extension(extension):
                Span.set_extension(extension, default=None)

    @property
    def labels(self) -> tuple[str, ...]:
        """The types, the best attested first."""
        return tuple(self.system.vocabulary.types) if self.system else ()

    def __call__(self, doc: Doc) -> Doc:
        if self.system is None:
            raise UserError(
                "induced_types has learned nothing. Run `spacy-fnet induce TEXTS OUT`, then "
                'nlp.add_pipe("induced_types", source=spacy.load("OUT")).'
            )
        # A value outlives its entity, so an earlier run's must go.
        for key in [key for key in doc.user_data if _is_ours(key)]:
            del doc.user_data[key]
        parse = Parse.from_doc(doc)
        types = self.system.vocabulary.types
        spans = []
        for entity, probabilities in self.system.type_entities(parse):
            best = np.argsort(-probabilities, kind="stable")[: self.top_k].tolist()
            scores = {types[i]: float(probabilities[i]) for i in best if probabilities[i] > 0}
            if probabilities[best[0]] < self.min_confidence:
                continue
            for name in entity.mentions:
                spans.append(span := Span(doc, *name.span, label=UNLABELLED.upper()))
                span._.induced_type = types[best[0]]
                span._.induced_type_scores = dict(scores)
        if not parse.has_recogniser:
            doc.ents = spans
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._files())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "InducedTypes":
        return self._restore(srsly.msgpack_loads(data), self.name)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in self._files().items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "InducedTypes":
        files = {file.name: file for file in Path(path).iterdir()}
        wanted = files.keys() & {storage.STATE, storage.TENSORS}
        return self._restore({name: files[name].read_bytes() for name in wanted}, str(path))

    def _files(self) -> dict[str, bytes]:
        return storage.dump(self.system) if self.system else {}

    def _restore(self, files: dict[str, bytes], source: str) -> "InducedTypes":
        self.system = storage.load(files, source) if files else None
        return self


def _is_ours(key: object) -> bool:
    return isinstance(key, tuple) and len(key) > 1 and key[0] == "._." and key[1] in EXTENSIONS
