"""Counting a job's outcomes, and telling the user of its progress and its bad records."""

import sys
from pathlib import Path

from tqdm import tqdm

from ..io.lines import BadRecord
from .formats.base import json_line
from .formats.table import printable
from .parts import Outcome, load_rejected

MAX_SHOWN = 20


class Progress(tqdm):
    monitor_interval = 0  # No thread, since the workers are forked.


class Tally:
    """Bad records are all shown, unless they are also being kept for a file."""

    def __init__(self, keeps_rejected: bool, shows_progress: bool) -> None:
        self.records = self.mentions = self.resumed = self.rejected = 0
        self._keeps_rejected = keeps_rejected
        self._outcomes: list[Outcome] = []
        pause = 0.5 if sys.stderr.isatty() else 30  # A log needs few lines.
        self.progress = Progress(
            unit=" records",
            unit_scale=True,
            mininterval=pause,
            delay=pause,
            leave=not sys.stderr.isatty(),
            disable=not shows_progress,
        )

    def add(self, outcome: Outcome) -> None:
        self.records += outcome.records
        self.mentions += outcome.mentions
        self.resumed += outcome.records if outcome.resumed else 0
        for bad in outcome.rejected:
            self.rejected += 1
            if self.rejected <= MAX_SHOWN or not self._keeps_rejected:
                self._show(bad)
        if outcome.part:
            # The part's note holds the bad records, of which there may be millions.
            self._outcomes.append(outcome._replace(rejected=outcome.rejected[:1]))
        self.progress.set_postfix_str(f"{self.mentions:,} mentions", refresh=False)
        self.progress.update(outcome.records)

    def _show(self, bad: BadRecord) -> None:
        self.progress.write(printable(str(bad.as_error())), file=sys.stderr)

    def parts(self) -> list[Path]:
        return [each.part for each in sorted(self._outcomes) if each.part and each.records]

    def write_rejected(self, path: Path) -> None:
        with path.open("wb") as file:
            for outcome in sorted(self._outcomes):
                if outcome.part and outcome.rejected:
                    file.writelines(json_line(bad._asdict()) for bad in load_rejected(outcome.part))
