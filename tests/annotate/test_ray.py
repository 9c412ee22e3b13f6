import ipaddress
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
import toy


def test_ray_needs_files_at_both_ends(annotate, write_jsonl):
    assert "files to files" in annotate("--ray", "-o", "out", input="a").stderr
    assert "files to files" in annotate("--ray", write_jsonl([{"text": "a"}])).stderr


@pytest.mark.skipif(not find_spec("ray"), reason='Ray is missing: pip install "spacy-fnet[ray]"')
def test_ray_equals_the_local_path_though_a_worker_is_killed(annotate, write_jsonl, tiny_pipeline):
    texts = list(toy.SENTENCES)
    records = [{"id": n, "text": texts[n % 5], "padding": "x" * 4000} for n in range(500)]
    inputs = [write_jsonl(records, "a.jsonl"), write_jsonl([*records[:5], {}], "b.jsonl")]
    command = [sys.executable, "-m", "spacy_fnet", "annotate", *inputs, "-p", tiny_pipeline]
    options = ["-o", "out", "--ray", "-n", "2", "--shard-size", "1"]
    with open("stderr", "w") as stderr:
        job = subprocess.Popen([*command, *options], stderr=stderr)
    try:
        import ray  # noqa: F401  It brings psutil.

        # isort: split
        import psutil

        while not any(Path().glob(".out.parts/0/*.json")):
            assert job.poll() is None, Path("stderr").read_text()
            time.sleep(0.01)
        titles, addresses = {}, set()
        for process in psutil.Process(job.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                titles[process] = " ".join(process.cmdline())
        victim = next(process for process, title in titles.items() if "MapWorker" in title)
        victim.kill()
        assert not Path("out").exists()
        for process in titles.keys() - {victim}:
            with suppress(psutil.NoSuchProcess):
                addresses |= {each.laddr.ip for each in process.net_connections()}
        assert job.wait(900) == 3, Path("stderr").read_text()
    finally:
        job.terminate()

    assert not any("dashboard.py" in title for title in titles.values())
    assert addresses
    assert all(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in addresses)
    annotate(*inputs, "-o", "local.jsonl")
    shards = [shard.read_bytes() for shard in sorted(Path("out").glob("part-*"))]
    assert len(shards) > 1 and b"".join(shards) == Path("local.jsonl").read_bytes()
    assert Path("out.rejected").read_bytes() == Path("local.jsonl.rejected").read_bytes()
