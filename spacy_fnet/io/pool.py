"""Using this machine well: a pool of processes, and a garbage collector that stays out of the way.

Both are for commands, which own their process. Library code uses neither.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from ..errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough that no worker idles while the item that is due next takes unusually long.
QUEUED_PER_WORKER = 4
# Windows can wait on only so many processes at once.
MAX_WINDOWS_WORKERS = 61

_function: Callable[[Any], Any]


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A container sees all of its host's cores, whatever share of them it may use.
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, -(-quota // period))
    return cores


def process_map(
    function: Callable[[Item], Result], items: Iterable[Item], processes: int | None = None
) -> Iterator[Result]:
    """Like `map`, on a process for each core by default. Each process gets `function` once."""
    processes = processes or usable_cores()
    if sys.platform == "win32":
        processes = min(processes, MAX_WINDOWS_WORKERS)
    items = iter(items)
    first = list(islice(items, processes))
    if len(first) > 1:
        yield from _map_in_pool(function, chain(first, items), len(first))
    else:
        yield from map(function, chain(first, items))


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """For a block that builds many long-lived objects, such as a model or an index of names.

    At its usual rate the collector spends up to a third of the time walking them. They are hidden
    from it afterwards, which also keeps it from copying their pages into each forked worker.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*thresholds)


def _map_in_pool(
    function: Callable[[Item], Result], items: Iterator[Item], processes: int
) -> Iterator[Result]:
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start_process, (function,))
    queued: deque[Future[Result]] = deque()
    try:
        for item in items:
            queued.append(pool.submit(_call, item))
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


def _start_process(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # A forked process hangs on its parent's threads.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(item: Any) -> Any:
    return _function(item)
