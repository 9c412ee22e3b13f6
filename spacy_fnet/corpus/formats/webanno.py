"""WebAnno TSV 3, which INCEpTION exports too: a token a line, and a column for each feature."""

import re
from collections.abc import Iterator

from ...errors import UserError
from .base import CorpusFile, CorpusFormat, CorpusRecord, RawMention

LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
# Built-in layers of parts of speech, lemmas and the like.
GRAMMAR = re.compile(r"\.(lexmorph|segmentation|syntax|transform|semantics)\.")
# Features that link to a knowledge base, or to other annotations.
LINK_FEATURE = re.compile(r"identifier|ROLE_.*|.*\..*")
# The sentence and token, perhaps a part of the token, then the offsets and the text.
TOKEN = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t([^\t]*)")
# One of a cell's stacked labels, and the number that joins the tokens of its mention.
ANNOTATION = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
ESCAPED_SPACES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
FIRST_FEATURE = 3


def read_webanno(file: CorpusFile) -> Iterator[CorpusRecord]:
    columns = _label_columns(file)
    block: list[tuple[int, str]] = []
    for number, line in file.lines():
        if line.strip() and not line.startswith("#"):
            block.append((number, line.rstrip("\r\n")))
        elif block and line.startswith("#"):
            yield _sentence(block, columns, file)
            block = []
    if block:
        yield _sentence(block, columns, file)


def _label_columns(file: CorpusFile) -> list[int]:
    """The header lists the layers in the order of their columns, each with its features."""
    names: list[str] = []
    likely: list[str] = []
    for found in filter(None, (LAYER.match(line.strip()) for line in file.head)):
        layer, *features = found[2].split("|")
        short_name = layer.rpartition(".")[2]
        names += [f"{short_name}.{feature}" for feature in features or [""]]
        if found[1] == "SP" and not GRAMMAR.search(layer):
            labels = [name for name in features if name and not LINK_FEATURE.fullmatch(name)]
            likely += [f"{short_name}.{name}" for name in ({"value"} & {*labels} or labels)]
    chosen = list(file.options.tag_columns) or (likely if len(likely) == 1 else [])
    if not chosen or not set(chosen) <= set(names):
        choices = " or ".join(likely or names) or "a layer of named entities, but it has none"
        raise UserError(f"say which feature holds the types: --tag-column {choices}.", file.path)
    file.remarks.append(f"Types are from {', '.join(chosen)}.")
    return [FIRST_FEATURE + names.index(name) for name in chosen]


def _sentence(block: list[tuple[int, str]], columns: list[int], file: CorpusFile) -> CorpusRecord:
    """Builds the text from its tokens, whose own offsets count UTF-16 units in the whole file."""
    text = ""
    mentions: dict[object, RawMention] = {}
    token_start = token_end = place = 0
    for number, line in block:
        cells, found = line.split("\t"), TOKEN.match(line)
        if not found or len(cells) <= max(columns):
            message = f"expected a token with its offsets and features, not {line!r:.80}."
            raise UserError(message, file.path, number)
        word, offset = _unescape(found[4]), int(found[2])
        if found[1]:
            before = text[place:].encode("utf-16-le")[: 2 * (offset - token_start)]
            start = place + len(before.decode("utf-16-le", "ignore"))
        else:
            text += " " if text and offset > token_end else ""
            start = place = len(text)
            text, token_start, token_end = text + word, offset, int(found[3])
        for column in columns:
            for index, (label, link) in enumerate(ANNOTATION.findall(cells[column].strip())):
                if label != "_":
                    key = (column, link) if link else (column, number, index)
                    first = mentions[key].start if key in mentions else start
                    labels = [] if label == "*" else [_unescape(label)]
                    mentions[key] = RawMention(first, start + len(word), labels)
    spans = [each._replace(text=text[each.start : each.end]) for each in mentions.values()]
    return CorpusRecord(text, spans, block[0][0])


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: ESCAPED_SPACES.get(found[1], found[1]), text)


WEBANNO = CorpusFormat(
    "a file that starts with #FORMAT=WebAnno TSV 3",
    lambda file: any(line.startswith("#FORMAT=WebAnno TSV 3") for line in file.head[:20]),
    read_webanno,
)
