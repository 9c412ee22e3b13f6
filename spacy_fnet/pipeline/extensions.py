"""The span extensions, which are stored in `doc.user_data` by character offsets."""

from collections.abc import Collection
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

NAMES = ("fine_type", "fine_types", "fine_type_scores")


def register_extensions() -> None:
    for name in NAMES:
        Span.set_extension(name, getter=partial(_get, name), setter=partial(_set, name), force=True)
        # Without a doc extension of that name, `to_json` fails on a doc with no typed span.
        Doc.set_extension(name, default=None, force=True)


def write_types(span: Span, specific: str, types: dict[str, float]) -> None:
    data, start, end = _data(span), span.start_char, span.end_char
    data["._.", "fine_type", start, end] = specific
    data["._.", "fine_types", start, end] = list(types)
    data["._.", "fine_type_scores", start, end] = list(types.values())


def clear_types(doc: Doc, *, own_groups: Collection[str | None]) -> None:
    """Forget earlier types, which would outlive their spans. Spans elsewhere than `own_groups`,
    where `None` is `doc.ents`, may be another component's, and keep theirs.
    """
    stored = [
        key
        for key in doc.user_data
        if isinstance(key, tuple) and len(key) == 4 and key[0] == "._." and key[1] in NAMES
    ]
    if not stored:
        return
    groups: dict[str | None, Any] = {None: doc.ents, **doc.spans}
    offsets = {
        key: {(span.start_char, span.end_char) for span in spans} for key, spans in groups.items()
    }
    own = [offsets.pop(key) for key in own_groups if key in offsets]
    others = set().union(*offsets.values()).difference(*own)
    for key in stored:
        if key[2:] not in others:
            del doc.user_data[key]


def _data(span: Span) -> dict[Any, Any]:
    return span.doc.user_data


def _get(name: str, span: Span) -> Any:
    value = _data(span).get(("._.", name, span.start_char, span.end_char))
    # Serialisation turns lists into tuples.
    return list(value) if isinstance(value, tuple) else value


def _set(name: str, span: Span, value: Any) -> None:
    _data(span)["._.", name, span.start_char, span.end_char] = value
