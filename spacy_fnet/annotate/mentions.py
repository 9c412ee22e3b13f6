"""The mentions that a record brings with it."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import UserError
from ..io.texts import TextRecord

EntityDict = dict[str, Any]

OUTPUT_FIELD = "ents"
USUAL_FIELDS = (OUTPUT_FIELD, "spans", "entities", "mentions")
EXAMPLE = '[{"start": 0, "end": 4}]'
TOKEN = re.compile(r"\w+|[^\w\s]")
# Two letters or digits of a script that puts spaces between its words, unlike Thai or Chinese.
INSIDE_WORD = re.compile(r"(?:(?=[^\W_])[\x00-\u0dff\u1e00-\u1fff]){2}")


class JobSettings(NamedTuple):
    """What a worker needs to know about a job."""

    pipeline: str | None = None  # None is the bundled one.
    output_format: str = "jsonl"
    mentions_field: str | None = None
    find_mentions: bool = False
    names: str | None = None
    scheme: str | None = None


def mentions_field(record: TextRecord, settings: JobSettings) -> str | None:
    """The field that holds the record's own mentions. None where they are to be found."""
    if settings.find_mentions:
        return None
    return settings.mentions_field or _usual_field(record.fields)


def given_mentions(record: TextRecord, settings: JobSettings) -> list[EntityDict] | None:
    """Each has character offsets and keeps its other keys. None where they are to be found."""
    if settings.find_mentions:
        return None
    field = mentions_field(record, settings)
    replaced = _decode(record.fields.get(OUTPUT_FIELD))
    if replaced and not _has_offsets(replaced):
        raise UserError(
            f"The field {OUTPUT_FIELD!r} holds no offsets, and would be overwritten. "
            "Rename it, or use --find-mentions."
        )
    if field is None:
        return None
    if field not in record.fields:
        raise UserError(f"No field {field!r}. Name the right one with --mentions-field.")
    items = _decode(record.fields[field]) or []
    if not isinstance(items, list):
        raise UserError(f"The field {field!r} must be a list, such as {EXAMPLE}.")
    mentions = [_checked(item, record.text, field) for item in items]
    _refuse_token_offsets(mentions, record, field)
    return mentions


def _refuse_token_offsets(mentions: list[EntityDict], record: TextRecord, field: str) -> None:
    """Read as characters, token offsets crowd into the start of the text and cut its words."""
    text = record.text
    for mention in mentions:
        start, end = mention["start"], mention["end"]
        cuts_word = any(place and INSIDE_WORD.match(text, place - 1) for place in (start, end))
        if mention["text"] is None and (cuts_word or text[start:end].isspace()):
            break
    else:
        return
    tokens = _decode(record.fields.get("tokens"))
    count = max(len(TOKEN.findall(text)), len(tokens) if isinstance(tokens, list) else 0)
    if all(each["end"] <= count for each in mentions):
        raise UserError(
            f"The offsets in {field!r} seem to count tokens: as characters, {start} to {end} is "
            f'{text[start:end]!r}. Give character offsets, add each mention\'s "text" if they '
            "are right, or use --find-mentions."
        )


def _usual_field(fields: dict[str, Any]) -> str | None:
    values = {name: _decode(fields[name]) for name in USUAL_FIELDS if name in fields}
    for name, value in values.items():
        if _has_offsets(value):
            return name
    # Posts from social media have empty lists of `entities` and `mentions` that mean other things.
    return next((name for name in USUAL_FIELDS[:2] if values.get(name) == []), None)


def _decode(value: Any) -> Any:
    """A cell of a CSV file holds its list as JSON."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _has_offsets(value: Any) -> bool:
    return isinstance(value, list) and any(
        _as_mention(item).get("start") is not None for item in value
    )


def _as_mention(item: Any) -> EntityDict:
    if isinstance(item, dict):
        if "start_char" in item:
            return {**item, "start": item["start_char"], "end": item.get("end_char")}
        return dict(item)
    if isinstance(item, list | tuple) and len(item) in (2, 3) and _offset(item[0]) is not None:
        return dict(zip(("start", "end", "label"), item, strict=False))
    return {}


def _offset(value: Any) -> int | None:
    """Data frames and forms turn 12 into 12.0 and "12"."""
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def _checked(item: Any, text: str, field: str) -> EntityDict:
    mention = _as_mention(item)
    start, end = _offset(mention.get("start")), _offset(mention.get("end"))
    if start is None or end is None or not start < end <= len(text):
        raise UserError(
            f"{item!r} in {field!r} does not lie within the text's {len(text)} characters. "
            f"Give character offsets, such as {EXAMPLE}, or use --find-mentions."
        )
    if mention.get("text") not in (None, text[start:end]):
        raise UserError(
            f"The mention {mention['text']!r} has the offsets of {text[start:end]!r}. "
            "Count characters, not tokens or bytes, or use --find-mentions."
        )
    kept = {name: value for name, value in mention.items() if name not in ("start", "end")}
    return {"start": start, "end": end, "text": None, "label": None, **kept}
