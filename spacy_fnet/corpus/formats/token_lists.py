"""A sentence a record, as a list of tokens and a list of their tags: Hugging Face's shape."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...errors import UserError
from ...io.parquet import open_parquet
from .base import CorpusFile, CorpusFormat, CorpusRecord, field, strings
from .tags import TagStyle, is_tag, tag_style

WORD_FIELDS = ("tokens", "words", "token", "word", "sentence", "text")
# The finest types first, and the names that may also mean parts of speech last.
TAG_FIELDS = (
    *("fine_ner_tags", "ner_tags", "ner_labels", "ner", "word_labels"),
    *("labels", "label", "tags", "tag"),
)
NESTED_FIELD = "nested_ner_tags"


def read_token_lists(file: CorpusFile) -> Iterator[CorpusRecord]:
    word_field, tag_fields = _find_fields(file)
    file.remarks.append(f"Words are from {word_field}, and tags from {', '.join(tag_fields)}.")
    names = {name: file.tag_names or _schema_names(file, name) for name in tag_fields}

    def tags_of(record: Any, name: str) -> list[str]:
        return [names[name].get(tag, tag) for tag in map(str, _as_list(record, name, r"[\s,]+"))]

    records = [record for record in file.sample if _is_list(record, tag_fields[0])]
    sample = [tag for record in records for tag in tags_of(record, tag_fields[0])]
    style = tag_style(sample) or (TagStyle.BARE if any(names.values()) else TagStyle.POSITIONS)

    def parse(record: Any, line: int) -> CorpusRecord:
        words = strings({word_field: _as_list(record, word_field, r"\s+")}, word_field)
        return _tagged_record(words, [tags_of(record, name) for name in tag_fields], style, line)

    return file.parse_objects(parse)


def read_spacy_json(file: CorpusFile) -> Iterator[CorpusRecord]:
    """spaCy 2's training format: docs of paragraphs of sentences of tokens."""

    def sentences(doc: Any) -> list[Any]:
        paragraphs = field(doc, "paragraphs", list)
        return [each for paragraph in paragraphs for each in field(paragraph, "sentences", list)]

    def parse(sentence: Any, line: int) -> CorpusRecord:
        tokens = field(sentence, "tokens", list)
        words = [field(token, "orth", str) for token in tokens]
        tags = [str(token.get("ner") or "-") for token in tokens]
        return _tagged_record(words, [tags], TagStyle.POSITIONS, line)

    return file.parse_objects(parse, unwrap=sentences)


def _tagged_record(
    words: list[str], layers: list[list[str]], style: TagStyle, line: int
) -> CorpusRecord:
    for tags in layers:
        if len(tags) != len(words):
            raise UserError(f"{len(words)} tokens have {len(tags)} tags. Give each token one.")
        for tag in dict.fromkeys(tags):
            if tag.lstrip("-").isdecimal():
                raise UserError(
                    f"the tag {tag} is a number with no name. Give the names in order, as in "
                    "--tag-names O,B-PER,I-PER."
                )
            if not style.accepts(tag):
                raise UserError(f"{tag!r:.80} is not a tag such as {style.value}.")
    mentions = [mention for tags in layers for mention in style.mentions(tags)]
    # spaCy writes "-" for a token whose tag is unknown.
    return CorpusRecord(words, mentions, line, partial="-" in layers[0])


def _find_fields(file: CorpusFile) -> tuple[str, list[str]]:
    """Empty where the file lacks them."""
    keys = {_loose(key): key for key in file.keys}

    def holding_lists(names: Sequence[str]) -> list[str]:
        present = [keys[key] for key in map(_loose, names) if key in keys]
        return [name for name in present if any(_is_list(each, name) for each in file.sample)]

    options = file.options
    words = (options.word_column,) if options.word_column else WORD_FIELDS
    texts = holding_lists(words) or [keys[key] for key in map(_loose, words) if key in keys]
    tags = holding_lists(options.tag_columns)
    if not options.tag_columns:
        tags = [name for name in holding_lists(TAG_FIELDS) if _may_be_tags(file, name, texts)][:1]
        tags += holding_lists([NESTED_FIELD]) if tags else []
    return texts[0] if texts else "", tags if len(tags) >= len(options.tag_columns) else []


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _may_be_tags(file: CorpusFile, name: str, texts: list[str]) -> bool:
    """Unlike parts of speech, or the topics of a whole text."""
    values = list(map(str, file.items(name)))
    are_numbered = all(value.lstrip("-").isdecimal() for value in values)
    has_tokens = any(any(file.items(text)) for text in texts)
    return not values or are_numbered and has_tokens or bool(tag_style(values))


def _is_list(record: Any, name: str) -> bool:
    """Whether the field is a list of tokens or tags, or a string with several tags."""
    value = record.get(name) if isinstance(record, dict) else None
    if isinstance(value, str):
        tags = re.split(r"[\s,]+", value.strip())
        return len(tags) > 1 and all(map(is_tag, tags)) and ("O" in tags or " " in value)
    return isinstance(value, list) and bool(value) and isinstance(value[0], str | int)


def _as_list(record: Any, name: str, separator: str) -> list[Any]:
    value = record.get(name) if isinstance(record, dict) else None
    if isinstance(value, str) and not value.startswith(("['", '["')):
        return list(filter(None, re.split(separator, value)))
    return field(record, name, list)


def _schema_names(file: CorpusFile, column: str) -> dict[str, str]:
    """The names that Hugging Face keeps in a Parquet file for a column of numbered tags."""
    if not file.is_parquet:
        return {}
    with open_parquet(file.path) as table:
        metadata = table.schema.metadata
    try:
        feature = json.loads(metadata[b"huggingface"])["info"]["features"][column]
        # A list of labels has been written in both of these ways.
        label = feature[0] if isinstance(feature, list) else feature["feature"]
        return {str(number): name for number, name in enumerate(label["names"])}
    except (LookupError, TypeError, ValueError):
        return {}


def _recognises(file: CorpusFile) -> bool:
    return all(_find_fields(file))


TOKEN_LISTS = CorpusFormat('lists of "tokens" and "ner_tags"', _recognises, read_token_lists)
PARQUET = CorpusFormat(
    'Parquet with the columns "tokens" and "ner_tags"',
    lambda file: file.is_parquet and _recognises(file),
    read_token_lists,
)
SPACY_JSON = CorpusFormat(
    'docs with "paragraphs"', lambda file: "paragraphs" in file.keys, read_spacy_json
)
