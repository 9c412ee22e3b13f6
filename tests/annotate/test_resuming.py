"""Jobs that are stopped for real, in a forked process so that none waits for imports."""

import json
import multiprocessing
import os
import re
import resource
import signal
import sys
import time
from pathlib import Path

import pytest
import spacy

from spacy_fnet.annotate.destination import Destination
from spacy_fnet.cli import main
from spacy_fnet.errors import UserError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and reads /proc")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.fixture
def start(tiny_pipeline):
    def job(args, file_limit):
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if file_limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
        sys.argv = ["spacy-fnet", "annotate", "-n", "2", "-p", str(tiny_pipeline), *args]
        with open("stderr", "w", buffering=1) as sys.stderr:
            try:
                main()
            except SystemExit as stop:
                print(stop.code, file=sys.stderr)

    started = []

    def run(*args, file_limit=None):
        started.append(
            multiprocessing.get_context("fork").Process(target=job, args=(args, file_limit))
        )
        started[-1].start()
        return started[-1]

    yield run
    for process in started:
        process.kill()


@pytest.mark.parametrize(
    "stop, output",
    [("kill", "out.jsonl"), ("kill", "out.parquet"), ("ctrl-c", "out.csv"), ("worker", "out.html")],
)
def test_a_rerun_loses_and_doubles_nothing(start, annotate, many_records, stop, output):
    lines = [json.dumps(record) + "\n" for record in many_records]
    lines.insert(3, "not JSON\n")
    # Through a pipe, the job can't get past the middle before it is stopped.
    os.mkfifo("in.jsonl")
    process = start("in.jsonl", "-o", output)
    with open("in.jsonl", "w") as pipe:
        pipe.writelines(lines[:30])
        pipe.flush()
        wait_for(lambda: len(list(Path().glob(".*.parts/0/*.json"))) == 3)
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        if stop == "kill":
            process.kill()
        elif stop == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            os.kill(int(workers[0]), signal.SIGKILL)
        wait_for(lambda: all(map(has_ended, workers)))
    process.join(120)
    assert len(workers) == 2 and not Path(output).exists()
    if stop != "kill":
        said = Path("stderr").read_text()
        assert "same command to resume" in said and "Traceback" not in said
        assert ("130" if stop == "ctrl-c" else "A worker was killed") in said

    Path("in.jsonl").unlink()
    Path("in.jsonl").write_text("".join(lines))
    result = annotate("in.jsonl", "-o", output)
    assert result.exit_code == 3 and "line 4: Not valid JSON" in result.stderr
    assert re.search(r"Wrote 64 records \(\d+ from an earlier run", result.stderr)
    annotate("in.jsonl", "-o", f"whole-{output}")
    assert Path(output).read_bytes() == Path(f"whole-{output}").read_bytes()
    assert not list(Path().glob(".*"))


def test_a_full_disk_keeps_the_old_output_and_the_work(start, annotate, write_jsonl, many_records):
    Path("out.jsonl").write_text("earlier")
    start(write_jsonl(many_records), "-o", "out.jsonl", file_limit=100_000).join(120)
    assert "File too large" in Path("stderr").read_text()
    assert Path("out.jsonl").read_text() == "earlier"
    assert "(64 from an earlier run)" in annotate("in.jsonl", "-o", "out.jsonl").stderr


@pytest.mark.parametrize("change", ["input", "pipeline", "part"])
def test_nothing_stale_is_resumed(annotate, write_jsonl, many_records, tiny_pipeline, change):
    def stop(*args):
        raise UserError("stopped")

    nlp = spacy.load(tiny_pipeline)
    nlp.to_disk("model")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Destination, "assemble", stop)
        annotate(write_jsonl(many_records), "-o", "out.jsonl", pipeline="model")
    if change == "input":
        many_records[0]["text"] = many_records[0]["text"].replace("Duluth", "Lisbon")
        write_jsonl(many_records)
    elif change == "pipeline":
        nlp.get_pipe("entity_ruler").add_patterns([{"label": "NAME", "pattern": "barge"}])
        nlp.to_disk("model")
    else:
        next(Path(".out.jsonl.parts/0").glob("*.json")).with_suffix("").write_bytes(b"")
    annotate("in.jsonl", "-o", "out.jsonl", pipeline="model")
    assert Path("out.jsonl").read_text() == annotate("in.jsonl", pipeline="model").stdout
