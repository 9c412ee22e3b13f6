"""One run of `annotate`, from the input files to the finished output."""

import shutil
import sys
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from ..errors import UserError
from ..io.inputs import STANDARD_INPUT
from ..io.outputs import atomic_output
from ..io.parts import PartStore, resumable_output
from ..io.pool import process_map, usable_cores
from ..io.texts import ReadOptions
from .batches import Outcome, group_files, load_rejected, read_batches
from .cluster import run_on_ray
from .destination import Destination
from .formats import load_format
from .formats.base import json_line
from .formats.table import printable
from .worker import Worker

MAX_SHOWN = 20
SECONDS_BETWEEN_LOG_LINES = 30


class ProgressBar(tqdm):
    monitor_interval = 0  # No thread, since the workers are forked.


class Tally:
    """Counts the outcomes, and tells the user of progress and of bad records.

    Bad records are all shown, unless they are also being kept for a file.
    """

    def __init__(self, keeps_rejected: bool, shows_progress: bool) -> None:
        self.records = self.mentions = self.resumed = self.rejected = 0
        self._keeps_rejected = keeps_rejected
        self._outcomes: list[Outcome] = []
        # A log gets whole lines, and few of them.
        self._logs_progress = shows_progress and not sys.stderr.isatty()
        self._last_logged = time.monotonic()
        hidden = self._logs_progress or not shows_progress
        self.bar = ProgressBar(
            unit=" records",
            unit_scale=True,
            mininterval=0.5,
            delay=0.5,
            leave=False,
            disable=hidden,
        )

    def add(self, outcome: Outcome) -> None:
        self.records += outcome.records
        self.mentions += outcome.mentions
        self.resumed += outcome.records if outcome.resumed else 0
        for bad in outcome.rejected:
            self.rejected += 1
            if self.rejected <= MAX_SHOWN or not self._keeps_rejected:
                self.bar.write(printable(str(bad.as_error())), file=sys.stderr)
        if outcome.part:
            # The part's note holds the bad records, of which there may be millions.
            self._outcomes.append(outcome._replace(rejected=outcome.rejected[:1]))
        self.bar.set_postfix_str(f"{self.mentions:,} mentions", refresh=False)
        self.bar.update(outcome.records)
        now = time.monotonic()
        if self._logs_progress and now - self._last_logged >= SECONDS_BETWEEN_LOG_LINES:
            self._last_logged = now
            print(
                f"{self.records:,} records and {self.mentions:,} mentions so far.", file=sys.stderr
            )

    def parts(self) -> list[Path]:
        return [each.part for each in sorted(self._outcomes) if each.part and each.records]

    def write_rejected(self, path: Path) -> None:
        with path.open("wb") as file:
            for outcome in sorted(self._outcomes):
                if outcome.part and outcome.rejected:
                    file.writelines(json_line(bad._asdict()) for bad in load_rejected(outcome.part))


@dataclass
class Job:
    files: list[Path]
    options: ReadOptions
    worker: Worker
    destination: Destination
    processes: int | None
    on_ray: bool
    ray_address: str | None
    shard_bytes: float

    def run(self) -> Tally:
        destination = self.destination
        tally = Tally(
            keeps_rejected=not destination.is_stream,
            shows_progress=not (destination.path is None and sys.stdout.isatty()),
        )
        if destination.path and not destination.is_stream:
            self._save(tally, destination.path)
        elif destination.name in ("part.jsonl", "part.table"):
            self._stream(tally)
        else:
            self._stream_at_end(tally)
        if tally.rejected and not tally.records:
            raise UserError("No record could be used, so no output was written.")
        return tally

    def _stream(self, tally: Tally) -> None:
        heading = load_format(self.destination.format).heading
        outcomes = self._outcomes()
        with tally.bar, self.destination.open_stream() as stream, closing(outcomes):
            for outcome in outcomes:
                tally.add(outcome)
                if outcome.payload:
                    stream.write(heading + outcome.payload)
                    stream.flush()
                    heading = b""

    def _stream_at_end(self, tally: Tally) -> None:
        """For a format whose start depends on all the records, as a header of columns does."""
        with TemporaryDirectory() as folder:
            self._fill(PartStore(Path(folder)), tally)
            if tally.records or not tally.rejected:
                draft = Path(folder, self.destination.name)
                self.destination.assemble(tally.parts(), draft, self.shard_bytes)
                with draft.open("rb") as file, self.destination.open_stream() as stream:
                    shutil.copyfileobj(file, stream)

    def _save(self, tally: Tally, path: Path) -> None:
        destination = self.destination
        with resumable_output(path, destination.manifest) as (draft, store):
            self._fill(store, tally)
            if not (tally.records or tally.rejected) and _holds_data(path):
                raise UserError("The input holds no record, so this earlier output is kept.", path)
            if tally.records or not tally.rejected:
                destination.assemble(tally.parts(), draft, self.shard_bytes)
            if tally.rejected:
                with atomic_output(destination.rejected_file) as rejected:
                    tally.write_rejected(rejected)
            else:
                destination.rejected_file.unlink(missing_ok=True)

    def _fill(self, store: PartStore, tally: Tally) -> None:
        self.worker.store = store
        with tally.bar, closing(self._outcomes()) as outcomes:
            for outcome in outcomes:
                tally.add(outcome)

    def _outcomes(self) -> Generator[Outcome, None, None]:
        groups = group_files(self.files, self.options)
        if self.on_ray:
            processes = self.processes or (None if self.ray_address else usable_cores())
            yield from run_on_ray(self.worker, groups, self.ray_address, processes)
        elif self.files == [STANDARD_INPUT] and sys.stdin.isatty():
            print("Type a text and press Enter. Ctrl-D ends.", file=sys.stderr)
            typed = groups[0]._replace(options=self.options._replace(unit="line"))
            yield from map(self.worker, read_batches(typed, one_by_one=True))
        else:
            batches = (batch for group in groups for batch in read_batches(group))
            yield from process_map(self.worker, batches, self.processes)


def _holds_data(path: Path) -> bool:
    return any(file.is_file() and file.stat().st_size for file in (path, *path.glob("part-*")))
