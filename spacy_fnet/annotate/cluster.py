"""Running batches on Ray Data. Its workers read the files and write the parts themselves."""

import logging
import pickle
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..errors import UserError, import_extra
from ..io.parts import PartStore
from .batches import FileGroup, Outcome, read_batches
from .mentions import JobSettings
from .ray_session import ray_session

if TYPE_CHECKING:
    from .worker import Worker

# Ray's columns hold only Arrow types, so each row is one pickled message between our own tasks.
Block = dict[str, Any]


def run_on_ray(
    worker: "Worker", groups: list[FileGroup], address: str | None, processes: int | None
) -> Iterator[Outcome]:
    """Yield the outcomes as they finish. Ray gives a dead worker's batches to another."""
    with ray_session(address, processes) as ray:
        data = import_extra("ray.data", "ray")
        _configure(data.DataContext.get_current())
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        # With no number given, the pool grows with a cluster that scales itself.
        size = {"size": processes} if processes else {"min_size": 1, "initial_size": cores}
        pool = data.ActorPoolStrategy(**size, max_tasks_in_flight_per_actor=2)
        rows = [{"message": pickle.dumps(group)} for group in groups]
        outcomes = (
            data.from_items(rows, override_num_blocks=len(rows))
            # Reading is a hundredth of the work, and must not keep a core from a worker.
            .map_batches(
                _read,
                batch_size=None,
                num_cpus=0,
                compute=data.TaskPoolStrategy(size=1 + cores // 16),
            )
            .map_batches(
                _Actor,
                fn_constructor_args=(worker.settings, worker.store, worker.job),
                batch_size=None,
                num_cpus=1,
                compute=pool,
            )
        )
        for batch in outcomes.iter_batches(batch_size=None, prefetch_batches=0):
            for result in _unpack(batch):
                if isinstance(result, Exception):
                    raise result
                yield result


def _configure(context: Any) -> None:
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    # Otherwise Ray packs batches into blocks of 128 MB, and a smaller file gets one worker.
    context.target_max_block_size = 1
    logging.getLogger("ray.data").setLevel(logging.ERROR)


def _read(rows: Block) -> Iterator[Block]:
    for group in _unpack(rows):
        yield from map(_pack, read_batches(group))


class _Actor:
    def __init__(self, settings: JobSettings, store: PartStore, job: str) -> None:
        self.settings = settings
        self.store = store
        self.job = job
        self.worker: Worker | None = None

    def __call__(self, rows: Block) -> Iterator[Block]:
        from .worker import Worker  # Here, so that the readers don't load torch.

        # Errors go back as values, since Ray would wrap them in pages of traceback.
        try:
            if not self.store.folder.is_dir():
                message = "A worker can't see this folder. Put --output on a shared file system."
                raise UserError(message, self.store.folder.parent)
            self.worker = self.worker or Worker(self.settings, self.store, self.job)
            for batch in _unpack(rows):
                yield _pack(self.worker(batch))
        except (UserError, OSError, ImportError) as error:
            yield _pack(error)


def _pack(message: object) -> Block:
    return {"message": [pickle.dumps(message)]}


def _unpack(rows: Block) -> Iterator[Any]:
    return map(pickle.loads, rows["message"])
