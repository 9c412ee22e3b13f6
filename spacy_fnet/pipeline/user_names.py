"""Names that the user has listed, which are found and typed as the list says."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.attrs import ORTH
from spacy.tokens import Doc, Span
from tqdm import tqdm

from ..distant.gazetteer import parse_record, read_gazetteer
from ..distant.tokenising import Memo, name_parts
from ..errors import UserError
from ..taxonomy.paths import deepest
from ..taxonomy.repeated_names import bare_name

NameSource = Mapping[str, str | Sequence[str]] | Iterable[dict[str, Any]] | str | Path
WORD_CACHE_SIZE = 60_000


class UserNames:
    def __init__(self) -> None:
        # By a name's parts, joined by spaces: its types, and whether it is listed in lower case.
        # The beginning of a longer name is a key too, with no types, so a search knows to go on.
        self._index: dict[str, tuple[tuple[str, ...], bool]] = {}
        self._keys: dict[int, str] = {}

    def __bool__(self) -> bool:
        return bool(self._index)

    @property
    def types(self) -> set[str]:
        return {path for paths in {own for own, _ in self._index.values()} for path in paths}

    def add(self, source: NameSource) -> int:
        """Names from one call add up their types, and replace those of an earlier call."""
        new: dict[str, tuple[tuple[str, ...], bool]] = {}
        tidy: Memo[tuple[str, ...], tuple[str, ...]] = Memo(lambda paths: tuple(deepest(paths)))
        for name, labels in tqdm(_rows(source), unit=" names", delay=2, disable=None, leave=False):
            key = " ".join(name_parts(name))
            earlier, is_lower = new.get(key, ((), False))
            new[key] = tidy[earlier + labels], is_lower or name.islower()
        self.restore(new)
        return len(new)

    def restore(self, names: Mapping[str, Any]) -> None:
        for key, (paths, is_lower) in names.items():
            self._index[key] = tuple(paths), is_lower
            while " " in key and (key := key.rpartition(" ")[0]) not in self._index:
                self._index[key] = (), False

    def to_json(self) -> dict[str, Any]:
        return {key: own for key, own in self._index.items() if own[0]}

    def types_of(self, span: Span) -> tuple[str, ...]:
        """A span that something has marked is a name, so its letter case does not matter."""
        for own in (span, bare_name(span)):
            if paths := self._index.get(" ".join(name_parts(own.text)), ((), False))[0]:
                return paths
        return ()

    def find(self, doc: Doc) -> Iterator[Span]:
        """The longest name at each place. Lower-case text matches only a lower-case listing."""
        if len(self._keys) > WORD_CACHE_SIZE:
            self._keys = {}
        keys, index, orths = self._keys, self._index, doc.to_array(ORTH).tolist()
        for orth in set(orths).difference(keys):
            keys[orth] = " ".join(name_parts(doc.vocab.strings[orth]))
        words, taken = [keys[orth] for orth in orths], 0
        for start in (place for place, word in enumerate(words) if word in index):
            key, end, longest = words[start], start + 1, 0
            while start >= taken and key in index:
                paths, is_lower = index[key]
                if paths and words[end - 1] and (is_lower or not doc[start:end].text.islower()):
                    longest = end
                # Whitespace and full stops have no parts. A name holds no two in a row.
                if end == len(words) or not (words[end] or words[end - 1]):
                    break
                key, end = f"{key} {words[end]}".rstrip(), end + 1
            if longest:
                taken = longest
                yield Span(doc, start, longest)


def _rows(source: NameSource) -> Iterator[tuple[str, tuple[str, ...]]]:
    if isinstance(source, Mapping):
        records = (
            (None, [name], (own,) if isinstance(own, str) else tuple(own))
            for name, own in source.items()
        )
        rows: Iterable[tuple[int | None, list[str], tuple[str, ...]]] = records
    elif isinstance(source, str | Path):
        rows = read_gazetteer(Path(source))
    else:
        rows = (parse_record(record, number) for number, record in enumerate(source, 1))
    place = source if isinstance(source, str | Path) else "The names"
    for line, names, labels in rows:
        labels = tuple(filter(str.strip, labels))
        if not names:
            raise UserError("this pattern tests more than words. Use an entity_ruler.", place, line)
        if not (labels and all(isinstance(name, str) and name_parts(name) for name in names)):
            raise UserError(f"{names[0]!r} needs a name and a type, such as /person.", place, line)
        yield from ((name, labels) for name in names)
