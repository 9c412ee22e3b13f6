"""One run of `annotate`, from the input files to the finished output."""

import shutil
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import UserError
from ..io.files import atomic_output
from ..io.inputs import STANDARD_INPUT
from ..io.pool import run_local, usable_cores
from ..io.records import ReadOptions
from .batches import group_files, read_batches
from .cluster import run_on_ray
from .destination import Destination
from .formats import load_format
from .parts import Outcome, PartStore
from .tally import Tally
from .worker import Worker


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
        with tally.progress:
            if destination.is_stream and destination.name in ("part.jsonl", "part.table"):
                self._stream(tally)
            else:
                self._save(tally)
        return tally

    def _stream(self, tally: Tally) -> None:
        heading = load_format(self.destination.format).heading
        with self.destination.open_stream() as stream, closing(self._outcomes()) as outcomes:
            for outcome in outcomes:
                tally.add(outcome)
                if outcome.payload:
                    stream.write(heading + outcome.payload)
                    stream.flush()
                    heading = b""

    def _save(self, tally: Tally) -> None:
        destination = self.destination
        with self._work_folder() as folder:
            self.worker.store = PartStore(folder, self.worker.fingerprint)
            with closing(self._outcomes()) as outcomes:
                for outcome in outcomes:
                    tally.add(outcome)
            # Nothing but bad records is no reason to replace the output of an earlier run.
            if tally.records or not tally.rejected:
                destination.assemble(tally.parts(), folder, self.shard_bytes)
            if destination.is_stream:
                return
            if tally.rejected:
                with atomic_output(destination.rejected_file) as draft:
                    tally.write_rejected(draft)
            else:
                destination.rejected_file.unlink(missing_ok=True)

    @contextmanager
    def _work_folder(self) -> Iterator[Path]:
        if self.destination.is_stream:
            with TemporaryDirectory() as name:
                yield Path(name)
            return
        folder = self.destination.work_folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        try:
            yield folder
        except (KeyboardInterrupt, OSError, UserError):
            shutil.rmtree(folder / "drafts", ignore_errors=True)
            if any(folder.glob("*/*.json")):
                note = f"Stopped. Run the same command to resume from the work kept in {folder}."
                print(f"\n{note}", file=sys.stderr)
            else:
                shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)

    def _outcomes(self) -> Generator[Outcome, None, None]:
        sources = group_files(self.files, self.options)
        if self.on_ray:
            processes = self.processes or (None if self.ray_address else usable_cores())
            yield from run_on_ray(self.worker, sources, self.ray_address, processes)
        elif self.files == [STANDARD_INPUT] and sys.stdin.isatty():
            print("Type a text and press Enter. Ctrl-D ends.", file=sys.stderr)
            typed = sources[0]._replace(options=self.options._replace(unit="line"))
            yield from map(self.worker, read_batches(typed, one_by_one=True))
        else:
            batches = (batch for source in sources for batch in read_batches(source))
            yield from run_local(self.worker, batches, self.processes or usable_cores())
