import gc
import os
import sys

from spacy_fnet.io import pool


def with_process(item):
    return item, os.getpid()


def test_results_come_in_order_from_other_processes():
    items, processes = zip(*pool.process_map(with_process, range(30), 2), strict=True)
    assert items == tuple(range(30)) and os.getpid() not in processes


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    monkeypatch.setattr(pool, "_map_in_pool", lambda function, items, processes: [processes])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        (processes,) = pool.process_map(abs, range(200), 128)
    assert processes == 61


def test_the_collectors_rate_is_restored():
    before = gc.get_threshold()
    with pool.rare_garbage_collection():
        assert gc.get_threshold() > before
    assert gc.get_threshold() == before
