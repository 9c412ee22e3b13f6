import json

import pytest
import toy


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def annotate(run_cli, tiny_pipeline):
    """Runs the command with the tiny pipeline. `.records` is what it printed."""

    def run(*args, input=None, pipeline=tiny_pipeline):
        result = run_cli("annotate", "--pipeline", pipeline, *args, input=input)
        lines = result.stdout.splitlines()
        result.records = [json.loads(line) for line in lines if line.startswith("{")]
        return result

    return run


@pytest.fixture
def write_jsonl(tmp_path):
    def write(records, name="in.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return name

    return write


@pytest.fixture
def many_records():
    """Several batches' worth, mostly of a field that costs the model nothing."""
    texts = list(toy.SENTENCES)
    return [{"id": n, "text": texts[n % len(texts)], "padding": "x" * 4000} for n in range(64)]
