"""What every format shares: the file that it reads, the records that it gives, and their fields."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...errors import UserError
from ...io.inputs import BadRecord, open_bytes, open_text, wrong_encoding
from ...io.json_lines import read_json
from ...io.parquet import open_parquet
from ...io.tables import HEADER_SEARCH_LINES, scan_table

T = TypeVar("T")

HEAD_LINES = 5000
SAMPLE_OBJECTS = 1000
JSON_STRING = r'"(?:[^"\\\n]|\\.)*"'
# The start of an object, or of a pair of a text and an object. A token may be a bracket too.
JSON_START = re.compile(rf"[\s\[]*(\{{\s*{JSON_STRING}\s*:|\[\s*{JSON_STRING}\s*,\s*\{{)")
# A table with one of these columns may hold a text, or a sentence's tokens, in each row.
TEXT_COLUMNS = ("text", "tokens", "words", "sentence", "tokenized_text")
LITERAL = re.compile(rf"{JSON_STRING}|'(?:[^'\\\n]|\\.)*'|-?\d+")
KINDS = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}
OFFSET_KEYS = (("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"))
LABEL_KEYS = ("labels", "label", "type")


class RawMention(NamedTuple):
    """As the file gives it, so its offsets and labels may be wrong."""

    start: int
    end: int
    labels: Sequence[str]
    # The mention's own text, against which its offsets are checked.
    text: str | None = None
    # Why it can't be used, to follow "Dropped mentions".
    refusal: str = ""


class CorpusRecord(NamedTuple):
    """A sentence as tokens, or a passage as text. The mentions' offsets index into `content`."""

    content: list[str] | str
    mentions: list[RawMention]
    line: int
    # Why the file itself says not to use it, to follow "Dropped records".
    refusal: str = ""
    # Whether the file says that it may hold unmarked entities.
    partial: bool = False
    # Something about it for the report to count.
    note: str = ""
    # 1 where a space follows the token, if the file says.
    spaces: bytes | None = None


class CorpusOptions(NamedTuple):
    """What the user said about a file. Columns are given by name, or by number from 1."""

    encoding: str | None = None
    text_field: str | None = None
    word_column: str | None = None
    tag_columns: Sequence[str] = ()
    tag_names: str | None = None


class CorpusFile:
    """One input. Formats are recognised from its first lines or objects, which it keeps."""

    def __init__(self, path: Path, options: CorpusOptions) -> None:
        self.path = path
        self.options = options
        # What the reader decided, such as which column holds the words.
        self.remarks: list[str] = []

    def sibling(self, suffix: str) -> "CorpusFile":
        return CorpusFile(self.path.with_suffix(suffix), self.options)

    def text(self) -> str:
        with open_text(self.path, self.options.encoding, newline="") as file:
            return file.read()

    def lines(self) -> Iterator[tuple[int, str]]:
        with open_text(self.path, self.options.encoding) as file:
            yield from enumerate(file, 1)

    def objects(self) -> Iterator[tuple[int, Any]]:
        """The records of a JSON or Parquet file, or the rows of a table of texts."""
        if self.is_parquet:
            with open_parquet(self.path) as table:
                yield from enumerate(table.rows(), 1)
        elif self.is_json:
            yield from read_json(self.path, self.options.encoding)
        elif column := self._text_column():
            with open_text(self.path, self.options.encoding, newline="") as lines:
                for row in scan_table(lines, str(self.path), [column]):
                    if isinstance(row, BadRecord):
                        raise row.as_error()
                    texts = ("text", self.options.text_field)
                    yield row[0], {k: v if k in texts else _decode(v) for k, v in row[1].items()}

    def parse_objects(
        self,
        parse: Callable[[Any, int], CorpusRecord],
        unwrap: Callable[[Any], Iterable[Any]] | None = None,
    ) -> Iterator[CorpusRecord]:
        """Call `parse` with each object and its line number, and add that place to its errors."""
        for line, value in self.objects():
            try:
                if unwrap:
                    yield from (parse(item, line) for item in unwrap(value))
                else:
                    yield parse(value, line)
            except UserError as error:
                raise UserError(str(error), self.path, line) from error

    @cached_property
    def is_parquet(self) -> bool:
        with open_bytes(self.path) as file:
            return file.read(4) == b"PAR1"

    @cached_property
    def is_json(self) -> bool:
        return bool(JSON_START.match("".join(islice(filter(str.strip, self.head), 10))))

    @cached_property
    def head(self) -> list[str]:
        lines = [] if self.is_parquet else [line for _, line in islice(self.lines(), HEAD_LINES)]
        if lines and "\0" in lines[0]:
            raise UserError(wrong_encoding(self.options.encoding), self.path)
        return lines

    @cached_property
    def sample(self) -> list[Any]:
        values = []
        try:
            for _, value in islice(self.objects(), SAMPLE_OBJECTS):
                values.append(value)
        except UserError:
            # What is not a table of texts may still be a column file.
            if self.is_json or self.is_parquet:
                raise
        return values

    @cached_property
    def keys(self) -> list[str]:
        return list({key: 0 for each in self.sample if isinstance(each, dict) for key in each})

    def items(self, key: str) -> Iterator[Any]:
        """What the sample's lists under `key` hold."""
        for each in self.sample:
            if isinstance(each, dict) and isinstance(each.get(key), list):
                yield from each[key]

    @cached_property
    def tag_names(self) -> dict[str, str]:
        """Each numbered tag's name, from a list between commas or from a file."""
        given = self.options.tag_names or ""
        if isfile(given):
            given = CorpusFile(Path(given), self.options).text().strip()
        with suppress(ValueError):
            listed = json.loads(given)
            if isinstance(listed, dict):
                pairs = [(str(key), str(value)) for key, value in listed.items()]
                return dict(pair if pair[0].isdecimal() else pair[::-1] for pair in pairs)
            given = "\n".join(map(str, listed)) if isinstance(listed, list) else given
        names = given.splitlines() if "\n" in given else given.split(",")
        return {str(number): name.strip() for number, name in enumerate(names) if name}

    def _text_column(self) -> str | None:
        named = filter(None, [self.options.text_field, self.options.word_column])
        wanted = {name.casefold(): name for name in (*TEXT_COLUMNS, *named)}
        for line in self.head[:HEADER_SEARCH_LINES]:
            cells = [cell.strip(' "\n').casefold() for cell in re.split(r"[,;\t|]", line)]
            if "o" in cells:
                break
            if len(cells) > 1 and (found := [wanted[cell] for cell in cells if cell in wanted]):
                return found[0]
        return None


class CorpusFormat(NamedTuple):
    # For messages.
    shape: str
    recognises: Callable[[CorpusFile], bool]
    read: Callable[[CorpusFile], Iterator[CorpusRecord]]


def field(record: Any, name: str, kind: type[T]) -> T:
    if not isinstance(record, dict) or name not in record:
        raise UserError(f'expected an object with the field "{name}", found {record!r:.80}.')
    if type(record[name]) is not kind:
        raise UserError(f'"{name}" must be {KINDS[kind]}, not {record[name]!r:.80}.')
    return record[name]


def strings(record: Any, name: str) -> list[str]:
    values = field(record, name, list)
    if not set(map(type, values)) <= {str}:
        raise UserError(f'"{name}" must be a list of strings, not {values!r:.80}.')
    return values


def is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return any(start in item for start, _ in OFFSET_KEYS)
    return isinstance(item, list | tuple) and len(item) >= 3 and isinstance(item[0], int | float)


def parse_span(item: Any) -> RawMention:
    """From `[start, end, label]`, or from an object with any tool's names for those."""
    if type(item) is not dict:
        if not is_span(item):
            raise UserError(f"expected a span with a start, end and label, found {item!r:.80}.")
        item = dict(zip(("start", "end", "label"), item, strict=False))
    start, end, text = item.get("start"), item.get("end"), item.get("text")
    if type(start) is not int or type(end) is not int:
        keys = next((keys for keys in OFFSET_KEYS if keys[0] in item), OFFSET_KEYS[0])
        start, end = (_offset(item, key) for key in keys)
    for key in LABEL_KEYS:
        if key in item:
            break
    else:
        raise UserError(f'expected a span with the field "label", found {item!r:.80}.')
    labels = item[key]
    if type(labels) is not list:
        labels = [] if labels is None else [labels]
    for label in labels:
        if type(label) is not str:
            raise UserError(f"a label must be a name, not {label!r:.80}. Export the names.")
    return RawMention(start, end, labels, text if type(text) is str else None)


def _offset(span: dict[str, Any], key: str) -> int:
    """Data frames and forms turn 12 into 12.0 and "12"."""
    found = re.fullmatch(r"(-?\d{1,18})(\.0)?", str(span.get(key)))
    return int(found[1]) if found else field(span, key, int)


def _decode(cell: str) -> Any:
    """A list in a table's cell, as JSON, Python or NumPy writes it. NumPy has no commas."""
    if not cell.lstrip().startswith("["):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if "".join(LITERAL.sub("", cell).split()) == "[]":
            return list(map(ast.literal_eval, LITERAL.findall(cell)))
        return ast.literal_eval(cell.strip())
    return cell
