"""Telling from its content which columns of a file hold the words, tags and sentence numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest
from statistics import fmean

from ...errors import UserError
from .base import CorpusFile
from .column_rows import WORD_HEADING, Splitter, find_header, possible_splitters
from .tags import FEWNERD_TAG, OUTSIDE, TagStyle, is_tag, tag_style

# CoNLL-U keeps the tag among other attributes, as in `SpaceAfter=No|NER=B-PER`.
ATTRIBUTE = re.compile(r"(?:^|\|)(?:ner?|name|entity)=(.*?)(?:\|\w+=|$)", re.IGNORECASE)
# WikiANN puts the language before each word.
LANGUAGE_PREFIX = re.compile(r"^[a-z]{2,6}(?:-[a-z]+)*:(?=.)")
MAIN_TAG_HEADING = re.compile(r"(ner[ _]?)?(tags?|labels?)|ner", re.IGNORECASE)
SENTENCE_HEADING = re.compile(r"sent(ence)?[ _-]?(#|id|idx|index|no|num|number)?", re.IGNORECASE)
PLACEHOLDERS = frozenset({"", "_", "-", "*", "-X-", "[WORD]"})
# Phrases and semantic roles, which are tagged like entities.
SYNTAX = re.compile(
    r"[NVP][PC]|AD[VJ]P|SBAR|PRT|CONJP|INTJ|LST|UCP|QP|TOP|S|IP|WH\w+P|V|([RC]-)?ARG[\dAM].*"
)
PART_OF_SPEECH = re.compile(
    r"NNP?S?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|PRP\$?|W?DT|IN|CC|CD|TO|MD|POS|[.,:]"
    r"|PROPN|NOUN|VERB|AD[JPV]|AUX|DET|PRON|PUNCT|NUM|PART|[CS]CONJ"
)
NAME_THEM = "Name the columns, as in --word-column 1 --tag-column 2."

Column = Sequence[str]


@dataclass(frozen=True)
class ColumnLayout:
    split: Splitter
    # The number of the header's line, or 0.
    header_line: int
    width: int
    word: int
    word_prefix: str
    tags: list[int]
    style: TagStyle
    # Whether an empty tag stands for O.
    blank_is_outside: bool
    # A column that numbers each sentence's tokens, and one that names each sentence.
    counter: int | None
    sentence: int | None
    # Whether those columns alone part the sentences, so that an empty row means nothing.
    ignores_blank_lines: bool


def cell_tag(cell: str, tag_names: dict[str, str]) -> str:
    if "=" in cell and not is_tag(cell):
        return found[1] if (found := ATTRIBUTE.search(cell)) else "_"
    return tag_names.get(cell, cell)


@lru_cache(maxsize=1)
def find_layout(file: CorpusFile) -> ColumnLayout | None:
    """None where no column holds tags. Raises where the columns could be read in two ways."""
    numbered = [(number, line.rstrip()) for number, line in enumerate(file.head, 1)]
    filled = [item for item in numbered if item[1] and not item[1].startswith("-DOCSTART-")]
    # A "#" starts a comment more often than a token.
    sample = [item for item in filled if not re.match(r"#(?!\t\S+$)", item[1])] or filled
    if not sample:
        return None
    named = [*filter(None, [file.options.word_column]), *file.options.tag_columns]
    for split in possible_splitters([line for _, line in sample]):
        rows = [(number, cells) for number, line in sample if any(cells := split(line))]
        index = find_header([cells for _, cells in rows], named)
        header_line, header = (0, []) if index is None else rows[index]
        body = [cells for number, cells in rows if number > header_line]
        after_blanks = [
            cells
            for (above, _), (number, cells) in pairwise(rows)
            if above > header_line and not all(line for _, line in numbered[above:number])
        ]
        if layout := _layout_of_rows(file, split, header_line, header, body, after_blanks):
            return layout
    return None


def _layout_of_rows(
    file: CorpusFile,
    split: Splitter,
    header_line: int,
    header: list[str],
    body: list[list[str]],
    after_blanks: list[list[str]],
) -> ColumnLayout | None:
    columns: list[Column] = list(zip_longest(*body, fillvalue=""))
    tags = [[cell_tag(cell, file.tag_names) for cell in column] for column in columns]
    if len(columns) < 2 or not (found := _find_tags(file, header, tags)):
        return None
    word, main_tags = _find_words(file, header, columns, tags, found), tags[found[0]]
    if not file.options.tag_columns:
        # An inner layer may have no mention this early in the file.
        found += [
            index
            for index in range(word + 1, len(tags))
            if index not in found and set(tags[index]) - {""} == {"O"}
        ]
    prefix = "".join(LANGUAGE_PREFIX.findall(columns[word][0]))
    has_prefix = len(body) > 1 and all(cell.startswith(prefix) for cell in columns[word])
    counter = next((index for index in range(word) if _counts_tokens(columns[index])), None)
    sentence = _find_sentences(header, [] if after_blanks else columns[:word])
    restarts = [counter is not None and row[counter:][:1] in (["0"], ["1"]) for row in after_blanks]
    return ColumnLayout(
        split=split,
        header_line=header_line,
        width=len(columns),
        word=word,
        word_prefix=prefix if has_prefix else "",
        tags=found,
        style=tag_style(main_tags) or TagStyle.BARE,
        blank_is_outside="O" not in main_tags and main_tags.count("") > 1,
        counter=counter,
        sentence=sentence,
        ignores_blank_lines=sentence is not None or 2 * sum(restarts) > len(restarts),
    )


def _named_column(name: str, header: list[str], width: int, file: CorpusFile) -> int:
    headings = [cell.casefold() for cell in header[:width]]
    if name.casefold() in headings:
        return headings.index(name.casefold())
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    choices = f", or one of {', '.join(header)}" if header else ""
    raise UserError(f"no column is {name!r}. Give a number from 1 to {width}{choices}.", file.path)


def _find_tags(file: CorpusFile, header: list[str], columns: list[list[str]]) -> list[int]:
    if file.options.tag_columns:
        return [_named_column(n, header, len(columns), file) for n in file.options.tag_columns]
    styles = [tag_style(column) for column in columns]
    # How surely each column holds entity tags.
    scores = {
        index: fmean(
            cell in OUTSIDE
            or style is not TagStyle.BARE
            and style.accepts(cell)
            or bool(FEWNERD_TAG.fullmatch(cell))
            for cell in columns[index]
        )
        for index, style in enumerate(styles)
        if style
        and not _is_syntax(columns[index], style)
        and (style is not TagStyle.BARE or index == len(columns) - 1 or _are_codes(columns[index]))
    }
    if file.tag_names:
        # Token numbers come first, and would pass for tags too.
        scores = {index: scores[index] for index in list(scores)[-1:]}
    marked = [index for index in scores if not OUTSIDE.issuperset(columns[index])]
    found = [i for i in marked if styles[i] is not TagStyle.BARE and scores[i] >= 0.5]
    if found:
        found = [i for i in found if scores[i] >= min(0.9, max(map(scores.__getitem__, found)))]
    elif marked:
        if any({"B", "O"} <= set(column) <= OUTSIDE | set("BIES") for column in columns):
            message = "positions and types have a column each. Join them, as in B-PER."
            raise UserError(message, file.path)
        best = max(reversed(marked), key=scores.__getitem__)
        found = [i for i in marked if i == best or len(columns) > 2 and scores[i] > 0.5]
    if len(found) < 2:
        return found or list(scores)[-1:]
    if _are_layers([(styles[i] or TagStyle.BARE, columns[i]) for i in found]):
        return found
    main = [i for i in found if i < len(header) and MAIN_TAG_HEADING.fullmatch(header[i])]
    if len(main) == 1:
        return main
    raise UserError(
        f"columns {_listed(found)} all hold tags, and are not layers of nested mentions. "
        f"Choose with --tag-column {found[-1] + 1}, and repeat the option to read several.",
        file.path,
    )


def _mentions(column: Column, style: TagStyle) -> dict[tuple[int, int], str]:
    tags = [cell if style.accepts(cell) else "" for cell in column]
    return {(each.start, each.end): each.labels[0] for each in style.mentions(tags)}


def _is_syntax(column: Column, style: TagStyle) -> bool:
    labels = list(_mentions(column, style).values())
    return bool(labels) and fmean(bool(SYNTAX.fullmatch(label)) for label in labels) > 0.7


def _are_codes(column: Column) -> bool:
    """Such as PER and person-actor. Plain words are taken for tags only in the last column."""
    labels = set(column) - OUTSIDE
    return all(label.isupper() or "-" in label or "/" in label for label in labels)


def _are_layers(columns: list[tuple[TagStyle, Column]]) -> bool:
    """Unlike gold and predicted tags, or coarse and fine ones, layers hold each other's spans."""
    layers = sorted((set(_mentions(column, style)) for style, column in columns), key=len)
    for index, sparse in enumerate(layers[:-1]):
        others = set().union(*layers[index + 1 :])
        nested = [
            any(a <= start and end <= b or start <= a and b <= end for a, b in others)
            for start, end in sparse
        ]
        if 2 * len(sparse & others) > len(others) or 2 * sum(nested) < len(nested):
            return False
    return len({style for style, _ in columns}) == 1


def _find_words(
    file: CorpusFile,
    header: list[str],
    columns: list[Column],
    tags: list[list[str]],
    tag_columns: list[int],
) -> int:
    if file.options.word_column:
        index = _named_column(file.options.word_column, header, len(columns), file)
        if index in tag_columns:
            raise UserError(f"column {index + 1} holds the tags. {NAME_THEM}", file.path)
        return index
    left = [
        index
        for index, column in enumerate(columns)
        if index not in tag_columns
        and not PLACEHOLDERS.issuperset(column)
        and not _counts_tokens(column)
    ]
    for index in left:
        if index < len(header) and WORD_HEADING.fullmatch(header[index]):
            return index
    if len(left) > 1:
        left = [index for index in left if _may_be_words(columns[index], tags[index])]
    if not left:
        raise UserError(f"no column seems to hold the words. {NAME_THEM}", file.path)
    # The words come before their lemmas and other features, which vary less.
    first = columns[left[0]]
    rivals = [
        index
        for index in left[1:]
        if len(set(columns[index])) > 2 * len(set(first))
        or "".join(first).islower()
        and _is_cased_copy(columns[index], first)
    ]
    if rivals:
        message = f"columns {_listed([left[0], *rivals])} could each hold the words. {NAME_THEM}"
        raise UserError(message, file.path)
    return left[0]


def _may_be_words(column: Column, as_tags: Column) -> bool:
    unlike_words = (
        [cell in PLACEHOLDERS or any(map(str.isdigit, cell)) for cell in column],
        [bool(PART_OF_SPEECH.fullmatch(cell)) for cell in column],
        [is_tag(cell) or "*" in cell for cell in as_tags],
        [first == second for first, second in pairwise(column)],
    )
    return all(sum(cells) <= 0.7 * len(cells) for cells in unlike_words)


def _is_cased_copy(column: Column, lower: Column) -> bool:
    return any(a != b == a.lower() for a, b in zip(column, lower, strict=True) if a[1:].islower())


def _counts_tokens(column: Column) -> bool:
    numbers = [int(cell) for cell in column if cell.isdecimal() and len(cell) < 10]
    steps = [second - first for first, second in pairwise(numbers) if second > min(first, 1)]
    return len(numbers) > 0.7 * len(column) and 2 * steps.count(1) > len(steps)


def _find_sentences(header: list[str], columns: list[Column]) -> int | None:
    """The column whose value changes with the sentence. It may be empty in between."""
    for index, heading in enumerate(header):
        if SENTENCE_HEADING.fullmatch(heading):
            return index
    changes = {
        index: sum(a != b for a, b in pairwise(filter(None, column)))
        for index, column in enumerate(columns)
        if not _counts_tokens(column) and any(map(str.isdigit, column[0]))
    }
    slow = [index for index, count in changes.items() if 0 < count < len(columns[index]) / 2]
    return max(slow, key=changes.__getitem__, default=None)


def _listed(columns: list[int]) -> str:
    return " and ".join(str(index + 1) for index in columns)
