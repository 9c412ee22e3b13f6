"""CoNLL, Few-NERD and their relatives: a token a line, with its tags in columns."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from ...errors import UserError
from ...io.inputs import open_text
from .base import CorpusFile, CorpusFormat, CorpusRecord
from .column_layout import NAME_THEM, ColumnLayout, cell_tag, find_layout
from .inline import has_mention
from .tags import OUTSIDE, TagStyle, has_position

METADATA = re.compile(r"#\s*(id\s+\S+\s+\S+=|id\s+(?!O$)\S*\d|[\w.:]+( id)? =)")
# CoNLL-U's lines for a contraction, whose parts follow, and for an elided word.
NOT_A_WORD = re.compile(r"\d+[-.]\d+")

# Most lines recur, so each distinct one is parsed once.
REMEMBERED_LINES = 2**17

# A token's word, its tag in each layer, and its cells with the sentence's name and its own number.
TokenRow = tuple[str, tuple[str, ...], str, str]
BREAK: TokenRow = ("", (), "", "")


def read_columns(file: CorpusFile) -> Iterator[CorpusRecord]:
    layout = find_layout(file)
    if layout is None:
        raise UserError(f"no column holds tags such as B-PER. {NAME_THEM}", file.path)
    columns = ", ".join(str(index + 1) for index in layout.tags)
    file.remarks.append(f"Words are from column {layout.word + 1}, and tags from {columns}.")
    for line, rows in _read_sentences(file, layout):
        words, tags, _, _ = zip(*rows, strict=True)
        layers = zip(*tags, strict=True)
        mentions = [mention for layer in layers for mention in layout.style.mentions(layer)]
        yield CorpusRecord(list(words), mentions, line)


def _read_sentences(file: CorpusFile, layout: ColumnLayout) -> Iterator[tuple[int, list[TokenRow]]]:
    """A spreadsheet has no blank lines between sentences, so their numbers part them too."""
    parse = lru_cache(REMEMBERED_LINES)(_line_parser(layout, file.tag_names))
    is_numbered = layout.counter is not None or layout.sentence is not None
    rows: list[TokenRow] = []
    first_line, sentence, token = 0, "", 0
    with open_text(file.path, file.options.encoding) as lines:
        number = layout.header_line
        body = islice(lines, number, None)
        try:
            for number, row in enumerate(map(parse, body), layout.header_line + 1):
                if row is BREAK:
                    if rows and not layout.ignores_blank_lines:
                        yield first_line, rows
                        rows = []
                elif row:
                    if is_numbered:
                        own = int(row[3]) if row[3].isdecimal() else token + 1
                        if rows and (own <= token or row[2] not in ("", sentence)):
                            yield first_line, rows
                            rows = []
                        sentence, token = row[2] or sentence, own
                    if not rows:
                        first_line = number
                    rows.append(row)
        except UserError as error:
            raise UserError(str(error), file.path, number + 1) from error
    if rows:
        yield first_line, rows


def _line_parser(layout: ColumnLayout, names: dict[str, str]) -> Callable[[str], TokenRow | None]:
    """The parser gives None for a line that is to be passed over."""
    # With one index, it would give a cell and not a tuple.
    tag_cells = itemgetter(*layout.tags, layout.tags[0])

    @lru_cache(REMEMBERED_LINES)
    def checked(cells: tuple[str, ...]) -> tuple[str, ...]:
        tags = tuple(cell_tag(cell, names) for cell in cells[:-1])
        for tag in tags:
            if not layout.style.accepts(tag):
                fix = "Name it with --tag-names" if tag.isdecimal() else "Correct or remove it"
                raise UserError(f"{tag!r:.80} is not a tag such as {layout.style.value}. {fix}.")
        return tags

    def parse(line: str) -> TokenRow | None:
        line = line.rstrip()
        if line[:1] == "#" and METADATA.match(line):
            return None
        cells = layout.split(line) if line else []
        if not any(cells) or "-DOCSTART-" in line:
            return BREAK
        if len(cells) != layout.width:
            if line[0] != "#" and any(map(has_position, cells[layout.width :])):
                raise UserError(f"this line has more columns than those above it. {NAME_THEM}")
            cells += [""] * (layout.width - len(cells))
        if line[0] == "#" and _is_comment(line, cells, layout, names):
            return None
        token = "" if layout.counter is None else cells[layout.counter]
        if token and NOT_A_WORD.fullmatch(token):
            return None
        if not cells[layout.tags[0]] and not layout.blank_is_outside:
            raise UserError(f"expected a token and its tag, not {line!r:.80}.")
        tags = checked(tag_cells(cells))
        if "\t" not in line and layout.style is TagStyle.BARE:
            _check_spaced_label(tags[0], line)
        sentence = "" if layout.sentence is None else cells[layout.sentence]
        return cells[layout.word].removeprefix(layout.word_prefix), tags, sentence, token

    return parse


def _check_spaced_label(label: str, line: str) -> None:
    """The last word of a title, or of a line that lost its tag, must not become a type."""
    is_word = label.isalpha() and not label.isupper() and label not in OUTSIDE
    if is_word and f" {label}" in line and "," not in line:
        raise UserError(f"{label!r} is not a tag. End the line with O or B-X, or remove it.")


def _is_comment(line: str, cells: list[str], layout: ColumnLayout, names: dict[str, str]) -> bool:
    """A "#" may also be a token, or start one."""
    if layout.word > 0:
        return True
    tag = cell_tag(cells[layout.tags[0]], names)
    is_tagged = bool(tag) and layout.style.accepts(tag)
    if layout.style is TagStyle.BARE and tag != "O":
        return not is_tagged or " " in line and line.startswith("# ") and "-" not in tag
    return not is_tagged


def _style(file: CorpusFile) -> TagStyle | None:
    filled = [line for line in file.head[:200] if line.strip()]
    if file.is_json or 5 * sum(map(has_mention, filled)) > len(filled):
        return None
    layout = find_layout(file)
    return layout.style if layout else None


CONLL = CorpusFormat(
    "a token a line, with a column of tags such as B-PER",
    lambda file: _style(file) not in (None, TagStyle.BARE),
    read_columns,
)
FEWNERD = CorpusFormat(
    "a token a line, with a column of tags such as O and person-actor",
    lambda file: _style(file) is TagStyle.BARE,
    read_columns,
)
