"""The span extensions, which are stored in `doc.user_data` by character offsets."""

from collections.abc import Collection
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import UserError

DEFAULT_STEM = "fine_type"


class TypeExtensions:
    """The extensions of one stem: `fine_type`, `fine_types` and `fine_type_scores`."""

    def __init__(self, stem: str = DEFAULT_STEM) -> None:
        self.stem = stem
        self.names = (stem, f"{stem}s", f"{stem}_scores")

    def register(self) -> None:
        """An extension that the program has already registered is left as it is."""
        for name in self.names:
            if not Span.has_extension(name):
                Span.set_extension(name, getter=partial(_get, name), setter=partial(_set, name))
            # Without a doc extension of that name, `to_json` fails on a doc with no typed span.
            if not Doc.has_extension(name):
                Doc.set_extension(name, default=None)

    def claim(self) -> None:
        """Register, and refuse a name whose values the program would not read from storage."""
        self.register()
        for name in self.names:
            default, method, getter, _ = Span.get_extension(name)
            if default is not None or method or (getter and getattr(getter, "func", 0) is not _get):
                raise UserError(
                    f"This program has its own extension span._.{name}. Give the component "
                    "another stem: nlp.add_pipe('fine_types', config={'extension': 'my_type'})"
                )

    def write(self, span: Span, specific: str, types: dict[str, float]) -> None:
        data, start, end = span.doc.user_data, span.start_char, span.end_char
        for name, value in zip(self.names, (specific, [*types], [*types.values()]), strict=True):
            data["._.", name, start, end] = value  # type: ignore[index]

    def read(self, span: Span) -> Any:
        """The most specific type, all the types, and their scores."""
        return [_get(name, span) for name in self.names]

    def clear(self, doc: Doc, *, own_groups: Collection[str | None]) -> None:
        """Forget earlier types, which would outlive their spans. Spans elsewhere than
        `own_groups`, where `None` is `doc.ents`, may be another component's, and keep theirs.
        """
        stored = [
            key
            for key in doc.user_data
            if isinstance(key, tuple) and len(key) == 4 and key[0] == "._." and key[1] in self.names
        ]
        if not stored:
            return
        groups: dict[str | None, Any] = {None: doc.ents, **doc.spans}
        offsets = {
            key: {(span.start_char, span.end_char) for span in own} for key, own in groups.items()
        }
        mine = [offsets.pop(key) for key in own_groups if key in offsets]
        others = set().union(*offsets.values()).difference(*mine)
        for key in stored:
            if key[2:] not in others:
                del doc.user_data[key]


def _get(name: str, span: Span) -> Any:
    value = span.doc.user_data.get(("._.", name, span.start_char, span.end_char))  # type: ignore[call-overload]
    # Serialisation turns lists into tuples.
    return list(value) if isinstance(value, tuple) else value


def _set(name: str, span: Span, value: Any) -> None:
    span.doc.user_data["._.", name, span.start_char, span.end_char] = value  # type: ignore[index]
