"""Writing typed docs as a training corpus, with a share set aside as dev, and describing it."""

import random
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UserError
from ..io.packing import TypedText
from ..io.shards import check_corpora, corpus_writer
from ..taxonomy.paths import is_clean, lineage, with_ancestors

DEV_SHARE = 0.1
# The report's example shows so many tokens before its first mention, and so many from there on.
EXAMPLE_TOKENS = 10, 40


@dataclass
class CorpusStatistics:
    """The figures of Table 1 in Abhishek et al. (2017)."""

    docs: int = 0
    # How many mentions have each set of deepest types.
    type_sets: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def add(self, mention_types: Collection[tuple[str, ...]]) -> None:
        self.docs += 1
        for types in mention_types:
            self.type_sets[types] += 1

    @property
    def mentions(self) -> int:
        return self.type_sets.total()

    @property
    def types(self) -> frozenset[str]:
        return with_ancestors(path for paths in self.type_sets for path in paths)

    def rows(self) -> dict[str, str]:
        clean = sum(count for paths, count in self.type_sets.items() if is_clean(paths))
        share = clean / max(self.mentions, 1)
        return {
            "Docs": f"{self.docs:,}",
            "Mentions": f"{self.mentions:,}",
            "Types": f"{len(self.types):,}",
            "Depth": str(max(map(len, map(lineage, self.types)), default=0)),
            "Clean": f"{share:.2%}",
            "Noisy": f"{1 - share:.2%}",
        }


class DevSplit:
    """Picks one doc at random from each run of 1 / share, so the share holds in a small corpus.

    A repeated text goes where it went before, so that dev holds nothing that was trained on.
    """

    def __init__(self, path: Path, share: float, seed: int) -> None:
        if not 0 < share < 1:
            raise UserError(f"--dev-share must be between 0 and 1, such as 0.1, not {share:g}.")
        self.path = path
        self._share = share
        self._random = random.Random(seed)
        self._in_dev: dict[int, bool] = {}
        self._picked = 0
        self._next_pick = self._random.random() / share

    @classmethod
    def from_options(
        cls, output: Path, dev: Path | None, share: float | None, seed: int
    ) -> "DevSplit | None":
        if dev is None and share is None:
            return None
        path = dev or output.with_name(f"{output.stem}_dev{output.suffix}")
        if dev is None and path.exists():
            message = f"this exists. Replace it with --dev {path}, or give --dev another name."
            raise UserError(message, path)
        return cls(path, DEV_SHARE if share is None else share, seed)

    def takes(self, text: TypedText) -> bool:
        key = hash(tuple(text.words))
        if key not in self._in_dev:
            self._in_dev[key] = len(self._in_dev) + 1 > self._next_pick
            if self._in_dev[key]:
                self._picked += 1
                self._next_pick = (self._picked + self._random.random()) / self._share
        return self._in_dev[key]


def write_corpus(
    texts: Iterable[TypedText], output: Path, split: DevSplit | None, inputs: Iterable[Path]
) -> dict[str, CorpusStatistics]:
    """Write every corpus or none, and describe each one."""
    paths = [output, split.path] if split else [output]
    check_corpora(paths, inputs)
    statistics = [CorpusStatistics() for _ in paths]
    with ExitStack() as stack:
        writers = [stack.enter_context(corpus_writer(path)) for path in paths]
        for text in texts:
            side = 1 if split and split.takes(text) else 0
            writers[side].add(text)
            statistics[side].add(text.mentions.values())
        for path, described in zip(paths, statistics, strict=True):
            if not described.mentions:
                message = "would hold no mention. Give more data, or another --dev-share."
                raise UserError(message, path)
    return dict(zip(map(str, paths), statistics, strict=True))


def format_table(columns: dict[str, CorpusStatistics]) -> str:
    cells = [statistics.rows() for statistics in columns.values()]
    rows = [["", *columns], *([name, *(column[name] for column in cells)] for name in cells[0])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, values, widths[1:])])
        for name, *values in rows
    )


def format_doc(text: TypedText) -> str:
    """On one line, with its mentions marked as in the inline format. A long doc is shortened."""
    words = list(text.words)
    for (start, end), types in sorted(text.mentions.items(), key=lambda item: -item[0][0]):
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]({','.join(types)})"
    first = min(text.mentions, default=(0, 0))[0]
    start, end = max(0, first - EXAMPLE_TOKENS[0]), first + EXAMPLE_TOKENS[1]
    shown = "".join(
        w + " " * space for w, space in zip(words[start:end], text.spaces[start:end], strict=True)
    )
    # Control characters would be commands to the terminal.
    shown = " ".join("".join(each if each.isprintable() else " " for each in shown).split())
    return "… " * (start > 0) + shown + " …" * (end < len(words))
