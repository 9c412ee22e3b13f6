"""Writing typed docs as a training corpus, with a share set aside as dev."""

import random
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from ..errors import UserError
from ..io.shards import check_corpora, corpus_writer
from ..io.typed import TypedText
from .statistics import Statistics

DEV_SHARE = 0.1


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
) -> dict[str, Statistics]:
    """Write every corpus or none, and describe each one."""
    paths = [output, split.path] if split else [output]
    check_corpora(paths, inputs)
    statistics = [Statistics() for _ in paths]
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
