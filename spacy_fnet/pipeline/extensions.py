"""The extensions. Types are stored in `doc.user_data`, by their span's character offsets."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from spacy.tokens import Doc, Span, Token

from ..errors import UserError
from ..taxonomy.canonical_names import fullest_forms
from ..taxonomy.paths import as_path
from ..taxonomy.repeated_names import bare_name

DEFAULT_STEM = "fine_type"
# spaCy's `ent_iob` for a token that goes on with an entity.
INSIDE = 1
_stems: dict[str, None] = {}
_in_use: "WeakSet[TypeExtensions]" = WeakSet()
# For each doc: the size of its `user_data` when they were worked out, and its canonical names.
_canonical_names: "WeakKeyDictionary[Doc, tuple[int, dict[tuple[int, int], str]]]"
_canonical_names = WeakKeyDictionary()


class TypeExtensions:
    """The extensions of one stem: `fine_type`, `fine_types` and `fine_type_scores`."""

    def __init__(self, stem: str = DEFAULT_STEM) -> None:
        self.stem = stem
        self.names = (stem, f"{stem}s", f"{stem}_scores")
        # The paths that its component can write, by which `is_a` tells a misspelt one.
        self.paths: frozenset[str] = frozenset()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.register()

    def register(self) -> None:
        """An extension that the program has already registered is left as it is."""
        _stems[self.stem] = None
        _in_use.add(self)
        for name in self.names:
            _offer(Span, name, getter=partial(_get, name), setter=partial(_set, name))
            # Without a doc extension of that name, `to_json` fails on a doc with no typed span.
            _offer(Doc, name, default=None)
        # Matcher cannot read None.
        _offer(Token, self.names[0], getter=partial(_get_on_token, self.names[0], str))
        _offer(Token, self.names[1], getter=partial(_get_on_token, self.names[1], list))
        _offer(Span, "canonical_name", getter=canonical_name)
        for unit in (Span, Token):
            _offer(unit, "is_a", method=is_a)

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
        data: Any = span.doc.user_data
        start, end = span.start_char, span.end_char
        for name, value in zip(self.names, (specific, [*types], [*types.values()]), strict=True):
            data["._.", name, start, end] = value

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
        _canonical_names.pop(doc, None)
        groups: dict[str | None, Any] = {None: doc.ents, **doc.spans}
        offsets = {
            key: {(span.start_char, span.end_char) for span in own} for key, own in groups.items()
        }
        mine = [offsets.pop(key) for key in own_groups if key in offsets]
        others = set().union(*offsets.values()).difference(*mine)
        for key in stored:
            if key[2:] not in others:
                del doc.user_data[key]


def stored_types(span: Span) -> Iterator[str]:
    """The types that any component has given the span."""
    for stem in tuple(_stems):
        yield from _get(f"{stem}s", span) or ()


def is_a(unit: Span | Token, path: str) -> bool:
    """Whether the span or token has this type, or one below it."""
    path, span = as_path(path), _span_of(unit) if isinstance(unit, Token) else unit
    if span is not None and path in map(as_path, stored_types(span)):
        return True
    # With no model loaded, as when stored docs are read, no path can be checked.
    known = [own.paths for own in _in_use if own.paths]
    if known and not any(path in paths for paths in known):
        near = get_close_matches(path, [own for paths in known for own in paths], n=1, cutoff=0)
        raise UserError(f"No loaded model has the type {path}. Is it {near[0]}?")
    return False


def canonical_name(span: Span) -> str:
    """The fullest form of the span's name among the doc's entities and span groups."""
    doc, key = span.doc, (span.start_char, span.end_char)
    size, names = _canonical_names.get(doc, (0, {}))
    if size != len(doc.user_data) or key not in names:
        groups = (own for group in doc.spans.values() for own in group if any(stored_types(own)))
        spans = [*doc.ents, *groups, span]
        bare = list(map(bare_name, spans))
        kinds = [next(stored_types(own), own.label_) for own in spans]
        places = fullest_forms([tuple(word.text for word in own) for own in bare], kinds)
        names = {
            (own.start_char, own.end_char): " ".join(bare[place].text.split())
            for own, place in reversed(list(zip(spans, places, strict=True)))
        }
        _canonical_names[doc] = len(doc.user_data), names
    return names[key]


def _offer(unit: Any, name: str, **definition: Any) -> None:
    if not unit.has_extension(name):
        unit.set_extension(name, **definition)


def _get(name: str, span: Span) -> Any:
    data: Any = span.doc.user_data
    value = data.get(("._.", name, span.start_char, span.end_char))
    # Serialisation turns lists into tuples.
    return list(value) if isinstance(value, tuple) else value


def _set(name: str, span: Span, value: Any) -> None:
    data: Any = span.doc.user_data
    data["._.", name, span.start_char, span.end_char] = value


def _get_on_token(name: str, empty: type, token: Token) -> Any:
    span = _span_of(token)
    return (span is not None and _get(name, span)) or empty()


def _span_of(token: Token) -> Span | None:
    """The typed entity that holds the token or else, of its span groups, the longest typed span."""
    doc, start, end = token.doc, token.i, token.i + 1
    if token.ent_type:
        while start and doc[start].ent_iob == INSIDE:
            start -= 1
        while end < len(doc) and doc[end].ent_iob == INSIDE:
            end += 1
        if any(stored_types(doc[start:end])):
            return doc[start:end]
    spans = (span for own in doc.spans.values() for span in own if span.start <= token.i < span.end)
    return max((span for span in spans if any(stored_types(span))), key=len, default=None)
