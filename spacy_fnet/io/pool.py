"""Running batches on this machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from ..annotate.batches import Batch
from ..annotate.parts import Outcome
from ..annotate.worker import Worker
from ..errors import UserError

# Enough that no worker idles while the batch that is due next takes unusually long.
QUEUED_PER_WORKER = 4

_worker: Worker


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A container sees all of its host's cores, whatever share of them it may use.
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, -(-quota // period))
    return cores


def run_local(worker: Worker, batches: Iterator[Batch], processes: int) -> Iterator[Outcome]:
    """Yield the outcomes in the order of the batches."""
    first = list(islice(batches, processes))
    if len(first) > 1:
        yield from _run_in_pool(worker, chain(first, batches), len(first))
    else:
        yield from map(worker, chain(first, batches))


def _run_in_pool(worker: Worker, batches: Iterator[Batch], processes: int) -> Iterator[Outcome]:
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start_process, (worker,))
    queued: deque[Future[Outcome]] = deque()
    try:
        for batch in batches:
            queued.append(pool.submit(_run_batch, batch))
            while queued and (queued[0].done() or len(queued) >= QUEUED_PER_WORKER * processes):
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    except BrokenProcessPool as error:
        message = "A worker was killed, perhaps for lack of memory. Try fewer --workers."
        raise UserError(message) from error
    finally:
        if queued:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
        pool.shutdown(wait=not queued)


def _start_process(worker: Worker) -> None:
    global _worker
    _worker = worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_batch(batch: Batch) -> Outcome:
    return _worker(batch)
