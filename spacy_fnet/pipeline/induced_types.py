"""The component that gives names the types which `spacy-fnet induce` learned."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..errors import UserError
from ..induction.models.type_system import (
    STATE_FILE,
    TENSORS_FILE,
    TypeSystem,
    dump_system,
    load_system,
)
from ..induction.parsing.names import UNLABELLED
from ..induction.parsing.parse import Parse
from .induced_extensions import EXTENSIONS, register_induced_extensions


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
        register_induced_extensions()
        for extension in EXTENSIONS:
            _, method, getter, _ = Span.get_extension(extension)
            if method or getter:
                warnings.warn(
                    f"This program's own span._.{extension} hides the one that induced_types "
                    "sets. Give yours another name.",
                    stacklevel=2,
                )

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
        data: dict[Any, Any] = doc.user_data
        # Values are stored by offsets, so an earlier run's would outlive their entities.
        for key in [key for key in data if _is_ours(key)]:
            del data[key]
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
                # Not through `span._`, which would call a setter of the program's own.
                for extension, value in zip(
                    EXTENSIONS, (types[best[0]], dict(scores)), strict=True
                ):
                    data["._.", extension, span.start_char, span.end_char] = value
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
        wanted = files.keys() & {STATE_FILE, TENSORS_FILE}
        return self._restore({name: files[name].read_bytes() for name in wanted}, str(path))

    def _files(self) -> dict[str, bytes]:
        return dump_system(self.system) if self.system else {}

    def _restore(self, files: dict[str, bytes], source: str) -> "InducedTypes":
        self.system = load_system(files, source) if files else None
        return self


def _is_ours(key: object) -> bool:
    """A Doc's or a Token's extension of the same name has no end offset."""
    match key:
        case ("._.", name, int(), int()):
            return name in EXTENSIONS
    return False
